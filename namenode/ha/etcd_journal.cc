#include "namenode/ha/etcd_journal.h"

#include "common/fault.h"
#include "namenode/ha/batch.h"

namespace skep::namenode {
namespace {

// Before compression. A batch is one protobuf message.
constexpr size_t kMaxMutationBytes = 1 << 30;
constexpr std::chrono::milliseconds kRetryPause(20);

}  // namespace

EtcdJournal::EtcdJournal(const Ledger& ledger, Term& term, Store& store, const Board& board,
                         pb::JournalPosition position, std::string self, uint64_t limit)
    : ledger_(ledger),
      term_(term),
      store_(store),
      limit_(limit),
      position_(std::move(position)),
      head_(board.head.value_or(pb::JournalHead())),
      head_revision_(term.number()),
      trimmer_(ledger, term, store, std::move(self), board.start, limit) {
  head_.set_written(head_.committed());
  position_.clear_founding();
}

Result<void> EtcdJournal::Admit(const Changes& changes) const {
  const size_t bytes = CountBytes(changes);
  if (bytes > kMaxMutationBytes) {
    return Fail(Code::kLimitExceeded, "the transaction changes {} bytes, and the journal takes at most {} at once",
                bytes, kMaxMutationBytes);
  }
  if (bytes <= limit_ || EncodeBatch(changes).size() <= limit_) return {};
  return Fail(Code::kLimitExceeded, "the transaction does not fit into [namenode] journal_limit, which is {} bytes",
              limit_);
}

Result<void> EtcdJournal::Commit(Changes batch) {
  if (const Result<void> appended = Append(std::move(batch)); !appended) return term_.End(appended.error().message);
  return {};
}

Result<void> EtcdJournal::Append(Changes batch) {
  const std::string encoded = EncodeBatch(batch);
  position_.set_digest(ChainDigest(position_.digest(), encoded));
  TRY(trimmer_.MakeRoom(position_.offset() + encoded.size()));
  for (size_t at = 0; at < encoded.size(); at += kChunkBytes) {
    pb::JournalChunk chunk;
    chunk.set_data(std::string_view(encoded).substr(at, kChunkBytes));
    if (at + kChunkBytes >= encoded.size()) chunk.set_digest(position_.digest());
    TRY(FaultPoint("namenode.journal_chunk"));
    TRY(AppendChunk(chunk));
  }
  position_.set_offset(head_.committed());
  return Advance(store_, std::move(batch), position_);
}

Result<void> EtcdJournal::AppendChunk(const pb::JournalChunk& chunk) {
  const uint64_t offset = head_.written();
  head_.set_written(offset + ChunkSpan(chunk.data().size()));
  if (chunk.has_digest()) head_.set_committed(head_.written());
  // The condition on the head makes it safe to send this again, and harmless if an earlier try arrives late.
  etcd::TxnBuilder txn = term_.Fenced();
  txn.IfModifiedAt(ledger_.HeadKey(), head_revision_)
      .Put(ledger_.ChunkKey(offset), chunk.SerializeAsString())
      .Put(ledger_.HeadKey(), head_.SerializeAsString());

  Result<etcd::TxnReply> reply;
  for (auto timeout = kEtcdTimeout;; timeout = std::min(2 * timeout, 4 * kEtcdTimeout)) {
    TRY(term_.Check());
    reply = ledger_.Run(txn, timeout);
    if (!HasCode(reply, Code::kUnavailable)) break;
    std::this_thread::sleep_for(kRetryPause);
  }
  if (!reply) return std::unexpected(reply.error());
  if (reply->succeeded()) {
    head_revision_ = reply->header().revision();
    return {};
  }
  TRY_ASSIGN(const Board board, ledger_.Read());
  if (board.term != term_.number() || !board.head || board.head->written() != head_.written()) {
    return Fail(Code::kUnavailable, "etcd refused its commit");
  }
  head_revision_ = board.head_revision;  // An earlier try got through.
  return {};
}

}  // namespace skep::namenode

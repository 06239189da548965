#include "namenode/ha/follower.h"

#include "common/log.h"
#include "common/random.h"
#include "namenode/ha/batch.h"
#include "namenode/ha/checkpoints.h"

namespace skep::namenode {
namespace {

constexpr uint64_t kReadAheadBytes = 4 << 20;
constexpr std::chrono::seconds kReadAheadTimeout(3);
constexpr std::chrono::seconds kProgressPeriod(1);
constexpr std::chrono::seconds kSourcePatience(10);

}  // namespace

std::unexpected<Error> Follower::Mismatch(std::string_view what) const {
  return Fail(Code::kFailedPrecondition,
              "{} {}. To make this namenode follow the journal, move that folder away. To keep what the folder holds "
              "instead, start from an empty etcd",
              folder_.dir.path().native(), what);
}

Result<void> Follower::Found(bool force) {
  TRY_ASSIGN(const std::optional<pb::JournalPosition> old, PositionOf(*folder_.store));
  if (old && old->has_founding()) return ledger_.Found(*old);
  if (old && !force) {
    return Fail(Code::kNotFound,
                "etcd has lost the journal. Run `skep haadmin -transitionToActive --forceactive` on the namenode "
                "that was active last; this one has reached offset {}",
                old->offset());
  }
  if (!folder_.has_namespace() && !first_) return Fail(Code::kBusy, "the first namenode has not started yet");
  TRY(folder_.FormatIfNew());
  pb::JournalPosition position;
  position.set_journal(RandomUint64() | 1);
  pb::JournalOrigin& origin = *position.mutable_founding();
  if (old) {
    origin.set_journal(old->journal());
    origin.set_offset(old->offset());
  }
  TRY(Advance(*folder_.store, {}, position));
  TRY(folder_.store->Sync());
  LogInfo("starting a journal in etcd from {}", folder_.dir.path().native());
  return ledger_.Found(position);
}

Result<pb::JournalPosition> Follower::PositionIn(const pb::JournalHead& head) const {
  if (!folder_.has_namespace()) return Fail(Code::kOutOfRange, "the database is empty");
  TRY_ASSIGN(const std::optional<pb::JournalPosition> position, PositionOf(*folder_.store));
  if (!position) return Mismatch("holds a namespace that the journal in etcd did not start from");
  const bool superseded = position->journal() == head.origin().journal();
  if (!superseded && position->journal() != head.journal()) return Mismatch("follows another journal");
  if (position->offset() > (superseded ? head.origin().offset() : head.committed())) {
    return Mismatch("holds changes that the journal in etcd lacks");
  }
  if (superseded) return Fail(Code::kOutOfRange, "the journal has been started anew");
  return *position;
}

Result<pb::JournalPosition> Follower::Replay(const Board& board) {
  CHECK(board.head);
  TRY_ASSIGN(pb::JournalPosition position, PositionIn(*board.head));
  while (position.offset() < board.head->committed()) TRY(ReplaySome(position, board.head->committed()));
  TRY(ReportProgress(board, position.offset()));
  return position;
}

// Reads until at least one batch is whole.
Result<void> Follower::ReplaySome(pb::JournalPosition& position, uint64_t end) {
  const uint64_t began = position.offset();
  Changes changes;
  std::string encoded;
  for (uint64_t next = began; position.offset() == began;) {
    const std::string first = ledger_.ChunkKey(next);
    const std::string last = ledger_.ChunkKey(std::min(end, next + kReadAheadBytes));
    TRY_ASSIGN(const etcd::RangeReply found, ledger_.etcd().Get(first, last, kReadAheadTimeout));
    if (found.items().empty()) return Fail(Code::kOutOfRange, "the journal no longer has offset {}", next);
    for (const etcd::KeyValue& item : found.items()) {
      pb::JournalChunk chunk;
      if (item.key() != ledger_.ChunkKey(next) || !chunk.ParseFromString(item.value())) {
        return Fail(Code::kOutOfRange, "the journal has no chunk at offset {}", next);
      }
      next += ChunkSpan(chunk.data().size());
      encoded += chunk.data();
      if (!chunk.has_digest()) continue;
      if (chunk.digest() != ChainDigest(position.digest(), encoded)) {
        return Mismatch(Format("disagrees with the journal in etcd at offset {}", position.offset()));
      }
      TRY(DecodeBatch(std::exchange(encoded, {}), changes));
      position.set_offset(next);
      position.set_digest(chunk.digest());
    }
  }
  position.clear_founding();
  return Advance(*folder_.store, std::move(changes), position);
}

Result<void> Follower::ReportProgress(const Board& board, uint64_t offset) {
  const auto reported = board.needs.find(self_);
  if (reported != board.needs.end() && (reported->second == offset || Clock::now() < next_report_)) return {};
  next_report_ = Clock::now() + kProgressPeriod;
  TRY_ASSIGN(const uint64_t synced, SyncPosition(*folder_.store));
  return ledger_.Need(self_, synced);
}

Result<void> Follower::TakeCheckpoint(const Board& board, const std::stop_token& stop) {
  if (!board.active) return Fail(Code::kBusy, "it needs a checkpoint, and no namenode is active");
  TRY(ledger_.Need(self_, board.start));
  const rpc::Endpoint active{.address = board.active->address(),
                             .credentials = secret_.Issue(Identity::Service()),
                             .patience = kSourcePatience};
  TRY(WithContext(FetchCheckpoint(active, folder_.incoming(), stop), "fetching a checkpoint"));
  TRY(folder_.InstallIncoming());
  LogInfo("installed a checkpoint from {}", board.active->id());
  return {};
}

}  // namespace skep::namenode

#include "namenode/ha/trimmer.h"

#include "common/log.h"
#include "namenode/ha/batch.h"

namespace skep::namenode {
namespace {

constexpr std::chrono::seconds kTrimPeriod(1);
// Less is not worth a compaction of etcd, and more at once would stall its other calls.
constexpr uint64_t kLeastTrim = 256 << 10;
constexpr uint64_t kMostTrimAtOnce = 4 << 20;
constexpr std::chrono::seconds kTrimTimeout(5);

}  // namespace

Trimmer::Trimmer(const Ledger& ledger, Term& term, Store& store, std::string self, uint64_t start, uint64_t limit)
    : ledger_(ledger),
      term_(term),
      store_(store),
      self_(std::move(self)),
      limit_(limit),
      start_(start),
      task_(kTrimPeriod, [this] {
        const Result<void> trimmed = Trim(0);
        if (!trimmed && term_.Check()) LogWarning("trimming the journal: {}", trimmed.error().message);
      }) {}

Result<void> Trimmer::MakeRoom(uint64_t end) {
  if (end - start_ <= limit_) return {};
  return Trim(StartToHalve(end));
}

Result<void> Trimmer::Trim(uint64_t wanted_start) {
  const std::scoped_lock lock(mutex_);
  TRY(term_.Check());
  TRY_ASSIGN(const Board board, ledger_.Read());
  const uint64_t end = board.head ? board.head->committed() : 0;
  if (synced_ < end) {
    const Result<uint64_t> synced = SyncPosition(store_);
    if (!synced) return term_.End(synced.error().message);
    synced_ = *synced;
    TRY(ledger_.Need(self_, synced_));
  }
  uint64_t needed = synced_;
  for (const auto& [candidate, offset] : board.needs) {
    if (candidate != self_) needed = std::min(needed, offset);
  }
  // Early, so that commits seldom have to wait for it.
  if (end - std::min(end, needed) > limit_ / 4 * 3) wanted_start = std::max(wanted_start, StartToHalve(end));
  const uint64_t start = std::max(needed, std::min(wanted_start, synced_));
  if (start <= start_ || (wanted_start == 0 && start - start_ < kLeastTrim)) return {};
  return EraseUpTo(start, board);
}

Result<void> Trimmer::EraseUpTo(uint64_t start, const Board& board) {
  etcd::TxnBuilder first = term_.Fenced();
  first.Put(ledger_.StartKey(), EncodeOffset(start));
  for (const auto& [candidate, offset] : board.needs) {
    if (candidate == self_ || offset >= start) continue;
    LogWarning("{} lags too far behind, and will have to fetch a checkpoint", candidate);
    first.Erase(ledger_.NeedKey(candidate));
  }
  TRY_ASSIGN(etcd::TxnReply reply, ledger_.Run(first, kTrimTimeout));
  for (uint64_t end = start_; reply.succeeded() && end < start;) {
    // From the very beginning, in case an earlier namenode was stopped here.
    end = std::min(start, end + kMostTrimAtOnce);
    TRY_ASSIGN(reply, ledger_.Run(term_.Fenced().Erase(ledger_.ChunkKey(0), ledger_.ChunkKey(end)), kTrimTimeout));
  }
  if (!reply.succeeded()) return term_.End("its lease in etcd ran out");
  TRY(ledger_.etcd().Compact(reply.header().revision()));
  start_ = start;
  return {};
}

Result<void> RelieveEtcd(const Ledger& ledger, Store& store) {
  TRY_ASSIGN(const uint64_t synced, SyncPosition(store));
  TRY_ASSIGN(const int64_t revision, ledger.etcd().Erase(ledger.ChunkKey(0), ledger.ChunkKey(synced), kTrimTimeout));
  TRY(ledger.etcd().Compact(revision));
  return ledger.etcd().RecoverFromFull();
}

}  // namespace skep::namenode

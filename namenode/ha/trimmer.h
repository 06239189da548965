#pragma once

#include <atomic>
#include <mutex>

#include "common/threads.h"
#include "namenode/ha/ledger.h"
#include "namenode/ha/term.h"
#include "namenode/store/store.h"

namespace skep::namenode {

// Erases the part of the journal that every namenode has on disk. Near the limit it stops waiting for those that lag,
// which must then fetch a checkpoint. It never erases what the active namenode has not synced. Thread-safe.
class Trimmer {
 public:
  Trimmer(const Ledger& ledger, Term& term, Store& store, std::string self, uint64_t start, uint64_t limit);

  // Waits until the journal can grow to `end` within its limit, or holds nothing that could be erased.
  Result<void> MakeRoom(uint64_t end);

 private:
  // Erases all before `wanted_start` even if a standby needs it, and beyond that what none needs.
  Result<void> Trim(uint64_t wanted_start);
  Result<void> EraseUpTo(uint64_t start, const Board& board);
  uint64_t StartToHalve(uint64_t end) const { return end - std::min(end, limit_ / 2); }

  const Ledger& ledger_;
  Term& term_;
  Store& store_;
  const std::string self_;
  const uint64_t limit_;
  std::mutex mutex_;  // Held while trimming.
  std::atomic<uint64_t> start_;
  uint64_t synced_ = 0;  // Guarded by mutex_.
  PeriodicTask task_;
};

// Makes a full etcd take writes again, by erasing all of the journal that `store` has followed.
Result<void> RelieveEtcd(const Ledger& ledger, Store& store);

}  // namespace skep::namenode

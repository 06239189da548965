#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "common/result.h"

namespace skep {

// One server's copy of the namenode's list of revoked tokens. Thread-safe.
class Revocations {
 public:
  // An older copy admits nobody new.
  static constexpr std::chrono::seconds kMaxAge{60};

  // An id is never forgotten, so lists may arrive in any order.
  void Add(std::span<const uint64_t> ids);
  // Notes that the namenode knows of no others.
  void MarkCurrent();

  bool Contains(uint64_t id) const;
  // kUnavailable if the copy is too old. It waits a moment for a server that has only just started.
  Result<void> CheckCurrent() const;

 private:
  using Clock = std::chrono::steady_clock;

  mutable std::mutex mutex_;
  mutable std::condition_variable marked_;
  std::set<uint64_t> ids_;  // Guarded by mutex_, as is the next.
  std::optional<Clock::time_point> current_at_;
};

}  // namespace skep

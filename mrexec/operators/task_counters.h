#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "mrexec/jobs/counters.h"
#include "mrexec/plan/progress.pb.h"

namespace skep::mrexec {

// The TaskCounts of a running attempt. Thread-safe.
class TaskCounters {
 public:
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> read_bytes = 0;
  std::atomic<uint64_t> local_bytes = 0;
  std::atomic<uint64_t> spilled_bytes = 0;
  std::atomic<bool> reordered = false;

  // Returns how many named counters there now are.
  size_t Count(std::string_view group, std::string_view name, int64_t amount);
  void SetStatus(std::string_view status);

  void AddTo(pb::TaskCounts& counts) const;
  void Set(const pb::TaskCounts& counts);

 private:
  mutable std::mutex mutex_;
  Counters named_;  // Guarded by mutex_, as is the next.
  std::string status_;
};

}  // namespace skep::mrexec

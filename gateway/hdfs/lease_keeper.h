#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "common/threads.h"
#include "gateway/core/gate.h"

namespace skep::gateway::hdfs {

// Renews the leases of Hadoop's writers as often as the namenode wants. They call only twice a minute. Thread-safe.
class LeaseKeeper {
 public:
  explicit LeaseKeeper(Gate& gate);

  // The lease of the user's client of this name, which is then kept for a minute. Every gateway derives the same one,
  // so a writer outlives a restart.
  Result<uint64_t> Keep(FileSystem& files, std::string_view client);

 private:
  using Clock = std::chrono::steady_clock;

  void RenewIfDue();

  Gate& gate_;
  std::mutex mutex_;
  std::map<uint64_t, Clock::time_point> last_heard_;  // Guarded by mutex_.
  Clock::time_point due_;
  PeriodicTask task_;
};

}  // namespace skep::gateway::hdfs

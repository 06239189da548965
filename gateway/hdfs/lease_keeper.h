#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

#include "common/identity.h"
#include "common/rpc/channel.h"
#include "common/threads.h"

namespace skep::gateway::hdfs {

// Renews the leases of Hadoop's writers as often as the namenode wants. They call only twice a minute. Thread-safe.
class LeaseKeeper {
 public:
  // `namenode` speaks as a server. Both must outlive this.
  LeaseKeeper(const Secret& secret, rpc::Channel& namenode);

  // The lease of the user's client of this name, which is then kept for a minute. Every gateway derives the same one,
  // so a writer outlives a restart.
  Result<uint64_t> Keep(std::string_view user, std::string_view client);

 private:
  using Clock = std::chrono::steady_clock;

  void RenewIfDue();

  const Secret& secret_;
  rpc::Channel& namenode_;
  std::mutex mutex_;
  std::map<uint64_t, Clock::time_point> last_heard_;  // Guarded by mutex_.
  Clock::time_point due_;
  PeriodicTask task_;
};

}  // namespace skep::gateway::hdfs

#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "common/metrics.h"
#include "common/proto/membership.pb.h"
#include "namenode/store/clock.h"

namespace skep::namenode {

// The workers that have sent a heartbeat lately. Thread-safe.
class Workers {
 public:
  static constexpr std::chrono::milliseconds kHeartbeat = std::chrono::seconds(1);

  void Heartbeat(const pb::WorkerHeartbeatRequest& request, uint64_t connection);
  void Disconnected(uint64_t connection);
  pb::WorkersReply List() const;

 private:
  struct Worker {
    pb::WorkerInfo info;
    uint64_t connection = 0;
    Clock::time_point heard;
  };

  mutable std::mutex mutex_;
  std::vector<Worker> workers_;  // Guarded by mutex_. Most recently heard last.
  Probe probe_{
      [this](Readings& readings) { readings.Gauge("workers", "Workers heard from lately.", List().workers_size()); }};
};

}  // namespace skep::namenode

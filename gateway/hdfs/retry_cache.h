#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/result.h"

namespace skep::gateway::hdfs {

// The answers to recent calls that changed something, for a client that never got one and asks again. Thread-safe.
class RetryCache {
 public:
  // Runs `call`, unless one with this key has succeeded. Waits for one that is still running.
  Result<std::string> Once(std::string key, const std::function<Result<std::string>()>& call);

 private:
  using Clock = std::chrono::steady_clock;
  using Answers = std::map<std::string, std::optional<std::string>>;  // Absent while the call runs.

  void ForgetOld();

  std::mutex mutex_;  // Guards all below.
  std::condition_variable answered_;
  Answers answers_;
  std::deque<std::pair<Clock::time_point, Answers::iterator>> oldest_first_;
  size_t bytes_ = 0;
};

}  // namespace skep::gateway::hdfs

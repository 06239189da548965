#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gateway/console/kept_result.h"
#include "gateway/sql/sql_session.h"

namespace skep::gateway::console {

// Runs statements in the background, one after another until one fails, and keeps the last result. Thread-safe.
// The destructor cancels them.
class ScriptRun {
 public:
  struct Status {
    bool ended = false;
    std::optional<Error> error;
    size_t statement = 0;  // The one that is running, or ran last.
    std::chrono::milliseconds time{};
    std::string job;      // The last that a statement started.
    double fraction = 0;  // Of the running statement's tasks.
    std::vector<std::string> log;
    std::shared_ptr<const KeptResult> result;
  };

  // `folder` takes the result.
  ScriptRun(std::shared_ptr<SqlSession> session, std::vector<pb::StatementRequest> statements,
            std::filesystem::path folder);

  size_t size() const { return statements_.size(); }
  bool ended();
  // Waits up to `patience` for the end.
  Status Await(std::chrono::milliseconds patience = {});
  void Cancel() { runner_.request_stop(); }

 private:
  void RunAll(const std::stop_token& stop);
  Result<void> RunOne(size_t index, const std::stop_token& stop);
  Result<void> KeepRows(SqlStatement& statement);

  const std::shared_ptr<SqlSession> session_;
  const std::vector<pb::StatementRequest> statements_;
  const std::filesystem::path folder_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable ended_;
  Status status_;  // Guarded by mutex_, as is the next.
  std::shared_ptr<SqlStatement> running_;
  std::jthread runner_{[this](const std::stop_token& stop) { RunAll(stop); }};
};

}  // namespace skep::gateway::console

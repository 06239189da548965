#include "gateway/console/script_run.h"

#include <fcntl.h>

#include "common/files.h"

namespace skep::gateway::console {
namespace {

constexpr int64_t kKeptPieceRows = 8192;
constexpr size_t kMaxLogLines = 1000;

std::chrono::milliseconds TimeSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

}  // namespace

ScriptRun::ScriptRun(std::shared_ptr<SqlSession> session, std::vector<pb::StatementRequest> statements,
                     std::filesystem::path folder)
    : session_(std::move(session)), statements_(std::move(statements)), folder_(std::move(folder)) {}

bool ScriptRun::ended() {
  const std::scoped_lock lock(mutex_);
  return status_.ended;
}

ScriptRun::Status ScriptRun::Await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (ended_.wait_for(lock, patience, [this] { return status_.ended; })) return status_;
  Status status = status_;
  const std::shared_ptr<SqlStatement> running = running_;
  lock.unlock();

  status.time = TimeSince(start_);
  if (running == nullptr) return status;
  const pb::StatementProgress progress = running->Progress();
  if (!progress.job().empty()) status.job = progress.job();
  for (const pb::StatementProgress::Stage& stage : progress.stages()) {
    if (stage.tasks() > 0)
      status.fraction += static_cast<double>(stage.tasks_done()) / stage.tasks() / progress.stages_size();
  }
  return status;
}

void ScriptRun::RunAll(const std::stop_token& stop) {
  Result<void> outcome;
  for (size_t i = 0; outcome && i < statements_.size(); ++i) outcome = RunOne(i, stop);
  const std::scoped_lock lock(mutex_);
  if (!outcome) status_.error = outcome.error();
  status_.ended = true;
  status_.time = TimeSince(start_);
  ended_.notify_all();
}

Result<void> ScriptRun::RunOne(size_t index, const std::stop_token& stop) {
  if (stop.stop_requested()) return Fail(Code::kCancelled, "the rest of the script was cancelled");
  TRY_ASSIGN(const std::shared_ptr<SqlStatement> statement, session_->Start(statements_[index]));
  std::unique_lock lock(mutex_);
  status_.statement = index;
  status_.result.reset();
  running_ = statement;
  lock.unlock();

  const std::stop_callback on_stop(stop, [&] { statement->Cancel(); });
  Result<void> kept = KeepRows(*statement);
  if (!kept) statement->Cancel();
  const SqlStatement::Status end = statement->Await(rpc::kNoTimeout);
  // A cancel can come too late for a change, which must then not be reported as undone.
  if (end.state == SqlStatement::State::kFinished && end.columns.empty()) kept = {};

  lock.lock();
  running_.reset();
  if (!end.job.empty()) status_.job = end.job;
  status_.log.append_range(statement->Log() | std::views::take(kMaxLogLines - status_.log.size()));
  return kept;
}

Result<void> ScriptRun::KeepRows(SqlStatement& statement) {
  std::shared_ptr<KeptResult> result;
  for (bool last = false; !last;) {
    TRY_ASSIGN(const SqlStatement::Page page, statement.Fetch(kKeptPieceRows, rpc::kNoTimeout));
    last = page.last;
    if (result == nullptr) {
      std::vector<warehouse::Column> columns = statement.Await().columns;
      if (columns.empty()) continue;
      TRY_ASSIGN(Fd file, OpenFile(folder_, O_RDWR | O_TMPFILE));
      result = std::make_shared<KeptResult>(std::move(columns), std::move(file));
      const std::scoped_lock lock(mutex_);
      status_.result = result;
    }
    for (const warehouse::Batch& batch : page.batches) TRY(result->Add(batch));
  }
  return {};
}

}  // namespace skep::gateway::console

#include "gateway/sql/statement.h"

#include "hiveql/protocol/methods.h"

namespace skep::gateway {
namespace {

constexpr size_t kMaxLogLines = 10'000;

std::unexpected<Error> StatementCancelled() { return Fail(Code::kCancelled, "the statement was cancelled"); }

}  // namespace

SqlStatement::SqlStatement(std::shared_ptr<rpc::Channel> worker, std::filesystem::path folder)
    : worker_(std::move(worker)), folder_(std::move(folder)) {}

Result<std::shared_ptr<SqlStatement>> SqlStatement::OfRows(std::vector<warehouse::Column> columns,
                                                           const warehouse::Batch& rows) {
  auto statement = std::make_shared<SqlStatement>(nullptr, "");
  statement->Begin();
  statement->BeginRows(std::move(columns));
  TRY(statement->AddRows(rows));
  statement->End({});
  return statement;
}

SqlStatement::Status SqlStatement::Await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  // Even an empty wait is a system call, and the JDBC driver of Hive 2 asks once for each row.
  if (patience.count() > 0) changed_.wait_for(lock, patience, [this] { return IsReady(); });
  status_.ready = IsReady();
  return status_;
}

Result<SqlStatement::Page> SqlStatement::Fetch(int64_t max_rows, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return cancelled_ || status_.ended() || (rows_ && !rows_->empty()); });
  if (cancelled_) return StatementCancelled();
  if (status_.state == State::kFailed) return std::unexpected(status_.error);
  Page page;
  if (rows_) {
    TRY_ASSIGN(page.batches, rows_->Pop(max_rows));
    changed_.notify_all();
  }
  page.last = status_.ended() && (!rows_ || rows_->empty());
  return page;
}

Result<void> SqlStatement::Rewind() {
  const std::scoped_lock lock(mutex_);
  if (!rows_ || rows_->Rewind()) return {};
  return Fail(Code::kUnsupported, "a result of over {} MiB can be fetched only once", RowQueue::kMemoryBytes >> 20);
}

std::vector<std::string> SqlStatement::Log(size_t first) {
  const std::scoped_lock lock(mutex_);
  return {log_.begin() + std::min(first, log_.size()), log_.end()};
}

Result<pb::StatementProgress> SqlStatement::Watch(bool cancel) {
  pb::WatchRequest request;
  request.set_statement(request_.id());
  request.set_cancel(cancel);
  return worker_->Call(hiveql::kWatchStatement, request, std::chrono::seconds(5));
}

pb::StatementProgress SqlStatement::Progress() {
  if (Await().state != State::kRunning) return {};
  return Watch(/*cancel=*/false).value_or(pb::StatementProgress());
}

void SqlStatement::Cancel() {
  std::unique_lock lock(mutex_);
  const State state = status_.state;
  cancelled_ = true;
  rows_.reset();
  changed_.notify_all();
  lock.unlock();
  if (state == State::kQueued) End(StatementCancelled());
  if (state == State::kRunning) (void)Watch(/*cancel=*/true);
}

bool SqlStatement::Begin() {
  const std::scoped_lock lock(mutex_);
  if (cancelled_) return false;
  status_.state = State::kRunning;
  status_.started = std::chrono::system_clock::now();
  return true;
}

void SqlStatement::BeginRows(std::vector<warehouse::Column> columns) {
  mrexec::Types types;
  for (const warehouse::Column& column : columns) types.push_back(column.type);
  const std::scoped_lock lock(mutex_);
  status_.columns = std::move(columns);
  if (!cancelled_) rows_.emplace(types, folder_);
}

Result<void> SqlStatement::AddBatch(std::string encoded) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !rows_ || hurried_ || !rows_->full(); });
  if (!rows_) return StatementCancelled();
  changed_.notify_all();
  return rows_->Push(std::move(encoded));
}

Result<void> SqlStatement::AddRows(const warehouse::Batch& rows) {
  if (rows.rows == 0) return {};
  std::unique_lock lock(mutex_);
  if (!rows_) return StatementCancelled();
  TRY_ASSIGN(std::string encoded, rows_->codec().Encode(rows));
  lock.unlock();
  return AddBatch(std::move(encoded));
}

void SqlStatement::SetJob(std::string id) {
  const std::scoped_lock lock(mutex_);
  status_.job = std::move(id);
}

void SqlStatement::AddLog(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (log_.size() < kMaxLogLines) log_.push_back(std::move(line));
}

void SqlStatement::End(const Result<void>& outcome) {
  const std::scoped_lock lock(mutex_);
  status_.finished = std::chrono::system_clock::now();
  status_.state = State::kFinished;
  if (!outcome) {
    status_.state = cancelled_ ? State::kCancelled : State::kFailed;
    status_.error = cancelled_ ? StatementCancelled().error() : outcome.error();
    rows_.reset();
  }
  changed_.notify_all();
}

void SqlStatement::Hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = true;
  changed_.notify_all();
}

Result<void> SqlStatement::CheckWanted() {
  const std::scoped_lock lock(mutex_);
  if (cancelled_) return StatementCancelled();
  return {};
}

}  // namespace skep::gateway

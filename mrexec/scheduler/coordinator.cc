#include "mrexec/scheduler/coordinator.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "common/log.h"
#include "mrexec/tasks/result_queue.h"
#include "warehouse/formats/bad_fields.h"

namespace skep::mrexec {
namespace {

using warehouse::Batch;

// Not counting attempts that went with a worker.
constexpr int kMaxAttempts = 3;

bool MayPassNextTime(Code code) {
  return code == Code::kUnavailable || code == Code::kTimedOut || code == Code::kIoError;
}

void AddFiles(const TaskLayout& layout, pb::TaskSpec& spec) {
  for (const TaskLayout::FilePart& part : layout.files) {
    pb::FileScan& scan = *spec.add_files();
    *scan.mutable_format() = part.partition->format();
    *scan.mutable_values() = part.partition->values();
    *scan.mutable_file() = *part.file;
    scan.mutable_splits()->Add(part.splits.begin(), part.splits.end());
  }
}

std::unexpected<Error> CannotRepeat() {
  return Fail(
      Code::kUnavailable,
      "part of the query was lost and cannot be repeated, because it uses a function such as rand() or had to spill, "
      "and some of its rows are already out; run the query again");
}

}  // namespace

struct Coordinator::Round {
  // The first fault to end the query is the one reported. Requires `mutex`.
  void Abort(Error error) {
    if (!fault) fault = std::move(error);
    stop.request_stop();
  }

  uint32_t stage = 0;
  bool last = false;
  pb::TaskSpec spec;  // What its tasks have in common.
  std::stop_source stop;
  std::optional<TaskQueue> queue;
  std::optional<ResultQueue> results;  // If the last stage has several lanes.

  std::mutex mutex;
  std::condition_variable lane_ended;
  size_t pooled_lanes = 0;  // Guarded by mutex, as are the rest.
  bool failed = false;
  std::optional<Error> fault;
};

Coordinator::Coordinator(Query& query, PlanLayout layout, Team& team, ProgressBoard& board, ThreadPool& threads,
                         const RowSink& sink, std::chrono::milliseconds straggler_after, std::stop_token stop)
    : query_(query),
      plan_(query.plan()),
      layout_(std::move(layout)),
      team_(team),
      board_(board),
      threads_(threads),
      sink_(sink),
      straggler_after_(straggler_after),
      stop_(std::move(stop)) {
  for (const std::vector<TaskLayout>& tasks : layout_.stages) stages_.push_back({std::vector<Task>(tasks.size())});
}

Result<pb::QuerySummary> Coordinator::Run() {
  for (uint32_t stage = 0; stage < stages_.size(); ++stage) {
    TRY(Complete(stage));
    ReleaseInputs(stage);
  }
  return Summarize();
}

Result<void> Coordinator::Complete(uint32_t stage) {
  const std::vector<uint32_t>& inputs = plan_.stages[stage].inputs;
  while (!CompleteTasks(stage)) {
    std::erase(released_, stage);
    const auto missing = std::ranges::find_if(inputs, [&](uint32_t input) { return !CompleteTasks(input); });
    TRY(missing != inputs.end() ? Complete(*missing) : RunRound(stage));
  }
  Stage& complete = stages_[stage];
  if (std::exchange(complete.was_complete, true)) return Repeatable() ? Result<void>() : ForgetReadersOf(stage);
  if (plan_.stages[stage].kind == pb::StageOutput::RANGE) {
    std::vector<const pb::TaskOutcome*> outcomes;
    outcomes.reserve(complete.tasks.size());
    for (const Task& task : complete.tasks) outcomes.push_back(&task.outcome);
    complete.samples = MergeSamples(outcomes);
  }
  return {};
}

std::optional<size_t> Coordinator::CompleteTasks(uint32_t stage) const {
  const std::vector<Task>& tasks = stages_[stage].tasks;
  const std::optional<uint64_t> needed = plan_.stages[stage].rows_needed;
  uint64_t rows = 0;
  size_t count = 0;
  for (; count < tasks.size() && (!needed || rows < *needed); ++count) {
    if (!tasks[count].done) return std::nullopt;
    rows += tasks[count].outcome.rows();
  }
  return count;
}

Result<void> Coordinator::RunRound(uint32_t stage) {
  std::vector<Task>& tasks = stages_[stage].tasks;
  Round round{.stage = stage, .last = stage + 1 == stages_.size(), .spec = SpecOfStage(stage)};
  const std::stop_callback on_cancel(stop_, [&] { round.stop.request_stop(); });
  const auto pending = static_cast<size_t>(std::ranges::count(tasks, false, &Task::done));
  const size_t lanes = std::min(pending, team_.Slots());
  if (round.last) {
    if (delivered_rows_ > 0 && !tasks[delivering_].done && !Repeatable()) return CannotRepeat();
    rows_to_skip_ = delivered_rows_;
  }

  // An attempt that gives rows to the user cannot be raced.
  const bool may_race = !round.last || !plan_.stages[stage].writes.empty();
  round.queue.emplace(layout_.stages[stage], team_,
                      TaskQueue::Options{.in_order = plan_.stages[stage].rows_needed.has_value(),
                                         .straggler_after = may_race ? std::optional(straggler_after_) : std::nullopt},
                      round.stop.get_token());
  for (size_t task = 0; task < tasks.size(); ++task) {
    if (!tasks[task].done) round.queue->Add(task, tasks[task].failures > 0 ? tasks[task].worker : "");
  }

  board_.StartRound(stage);
  // This thread runs a lane too, unless it has to deliver the rows of several.
  const bool streams = round.last && lanes > 1;
  if (streams) round.results.emplace(tasks.size() - pending, tasks.size(), round.stop.get_token());
  round.pooled_lanes = streams ? lanes : lanes - 1;
  for (size_t lane = round.pooled_lanes; lane > 0; --lane) {
    threads_.Submit([&] {
      RunLane(round);
      const std::scoped_lock lock(round.mutex);
      --round.pooled_lanes;
      round.lane_ended.notify_one();
    });
  }
  if (streams) {
    StreamResults(round);
  } else {
    RunLane(round);
  }
  std::unique_lock lock(round.mutex);
  round.lane_ended.wait(lock, [&] { return round.pooled_lanes == 0; });

  board_.EndRound(stage, CompleteTasks(stage).has_value());
  if (round.fault) return std::unexpected(*round.fault);
  // Rows that were still queued are made again.
  for (size_t task = streams ? round.results->head() : tasks.size(); task < tasks.size(); ++task)
    tasks[task].done = false;
  if (round.failed) ForgetLostOutput();
  return CheckRunning(stop_);
}

void Coordinator::RunLane(Round& round) {
  while (TaskQueue::Attempt* const attempt = round.queue->Next()) RunAttempt(round, *attempt);
}

void Coordinator::RunAttempt(Round& round, TaskQueue::Attempt& attempt) {
  const size_t number = attempt.task;
  const TaskLayout& layout = layout_.stages[round.stage][number];
  pb::TaskSpec spec = round.spec;
  spec.set_attempt(++attempts_);
  spec.set_task(number);
  spec.set_branch(layout.branch);
  spec.set_partition(layout.partition);
  AddFiles(layout, spec);
  if (const auto input = plan_.stages[round.stage].branches[layout.branch].shuffle; input && layout.ranges > 0) {
    *spec.mutable_range() = plan_.stages[*input].numbered
                                ? NumberedRange(layout.partition)
                                : RangeOf(stages_[*input].samples, layout.partition, layout.ranges);
  }
  const RowSink results = [&](const Batch& batch) {
    return round.results ? round.results->Push(number, batch) : Deliver(round, number, batch);
  };
  TaskCounters& counters = board_.StartAttempt(round.stage, number);
  std::stop_source stop = attempt.stop;
  const std::stop_callback on_round_stop(round.stop.get_token(), [&] { stop.request_stop(); });
  pb::TaskOutcome outcome = team_.Run(attempt.worker, spec, results, counters, stop.get_token());
  const bool succeeded = outcome.error_code() == 0;
  Record(round, attempt, spec.attempt(), counters, std::move(outcome));
  round.queue->End(attempt, succeeded);
}

void Coordinator::StreamResults(Round& round) {
  while (!round.results->drained() && !round.stop.stop_requested()) {
    const std::optional<Batch> batch = round.results->Pop(std::chrono::hours(1));
    if (batch && !Deliver(round, round.results->head(), *batch)) return;
  }
}

void Coordinator::Record(Round& round, const TaskQueue::Attempt& attempt, uint64_t id, const TaskCounters& counters,
                         pb::TaskOutcome outcome) {
  const std::scoped_lock lock(round.mutex);
  const size_t number = attempt.task;
  Task& task = stages_[round.stage].tasks[number];
  if (task.done) return;
  task.worker = attempt.worker;
  if (outcome.error_code() == 0) {
    board_.FinishTask(round.stage, number, counters);
    task.done = true;
    task.attempt = id;
    task.outcome = std::move(outcome);
    if (round.results) round.results->Close(number);
    if (plan_.stages[round.stage].rows_needed && CompleteTasks(round.stage)) round.stop.request_stop();
    return;
  }
  if (round.stop.stop_requested()) return;

  Error error{static_cast<Code>(outcome.error_code()), outcome.error_message()};
  const bool worker_lost = team_.MarkLost(outcome.lost_worker());
  const bool may_pass = MayPassNextTime(error.code) || !outcome.lost_worker().empty();
  if (!worker_lost && (!may_pass || ++task.failures == kMaxAttempts)) {
    round.Abort(std::move(error));
    return;
  }
  LogWarning("task {} of stage {} will run again: {}", number, round.stage, error.message);
  round.failed = true;
  round.queue->Close();
  // Later tasks would wait for ever for this one's rows to be read.
  if (round.results) round.stop.request_stop();
}

Result<void> Coordinator::Deliver(Round& round, size_t task, const Batch& batch) {
  if (std::exchange(delivering_, task) != task) delivered_rows_ = rows_to_skip_ = 0;
  const int64_t skipped = std::min(rows_to_skip_, batch.rows);
  rows_to_skip_ -= skipped;
  delivered_rows_ += batch.rows - skipped;
  Result<void> taken;
  if (skipped > 0 && !Repeatable()) {
    taken = CannotRepeat();
  } else if (skipped < batch.rows) {
    taken = sink_(Slice(batch, skipped, batch.rows));
  }
  if (!taken) {
    const std::scoped_lock lock(round.mutex);
    round.Abort(taken.error());
  }
  return taken;
}

pb::TaskSpec Coordinator::SpecOfStage(uint32_t stage) const {
  pb::TaskSpec spec;
  spec.set_stage(stage);
  spec.set_generation(generation_);
  spec.set_hash_partitions(layout_.hash_partitions);
  spec.mutable_released_stages()->Add(released_.begin(), released_.end());
  for (const uint32_t input : plan_.stages[stage].inputs) {
    for (const Task& task : std::span(stages_[input].tasks).first(*CompleteTasks(input))) {
      if (task.outcome.rows() == 0) continue;
      pb::ShufflePiece& piece = *spec.add_inputs();
      piece.set_stage(input);
      piece.set_worker(task.worker);
      piece.set_attempt(task.attempt);
    }
  }
  return spec;
}

void Coordinator::ForgetLostOutput() {
  for (Stage& stage : stages_) {
    for (Task& task : stage.tasks) {
      if (task.outcome.rows() > 0 && team_.IsLost(task.worker)) task.done = false;
    }
  }
}

// What was made from the stage's earlier rows may not fit with its new ones.
Result<void> Coordinator::ForgetReadersOf(uint32_t stage) {
  if (delivered_rows_ > 0) return CannotRepeat();
  ++generation_;
  std::vector<uint32_t> changed{stage};
  for (uint32_t later = stage + 1; later < stages_.size(); ++later) {
    if (std::ranges::find_first_of(changed, plan_.stages[later].inputs) == changed.end()) continue;
    changed.push_back(later);
    for (Task& task : stages_[later].tasks) task.done = false;
  }
  return {};
}

void Coordinator::ReleaseInputs(uint32_t stage) {
  const auto later = std::span(plan_.stages).subspan(stage + 1);
  for (const uint32_t input : plan_.stages[stage].inputs) {
    const auto reads_it = [&](const CompiledStage& other) { return std::ranges::contains(other.inputs, input); };
    if (std::ranges::any_of(later, reads_it)) continue;
    released_.push_back(input);
    for (Task& task : stages_[input].tasks) task.done = task.done && task.outcome.rows() == 0;
  }
  query_.Release(released_);
}

Result<pb::QuerySummary> Coordinator::Summarize() {
  pb::QuerySummary summary;
  *summary.mutable_stages() = board_.Snapshot().stages();
  for (const Stage& stage : stages_) {
    for (const Task& task : stage.tasks) {
      summary.mutable_files()->MergeFrom(task.outcome.summary().files());
      warehouse::MergeBadFields(*summary.mutable_bad_fields(), task.outcome.summary().bad_fields());
    }
  }
  for (const pb::WrittenFile& file : summary.files()) summary.set_rows_written(summary.rows_written() + file.rows());
  for (const CompiledStage& stage : plan_.stages) {
    for (const pb::TableWriteOperator* write : stage.writes) TRY(CompleteTableWrite(*write, query_.storage(), summary));
  }
  return summary;
}

}  // namespace skep::mrexec

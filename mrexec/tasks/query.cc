#include "mrexec/tasks/query.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/fault.h"
#include "mrexec/code/workspace.h"
#include "mrexec/operators/join_table.h"
#include "mrexec/rows/batch_codec.h"
#include "mrexec/tasks/counting_storage.h"

namespace skep::mrexec {
namespace {

using warehouse::Batch;

class ResultWriter final : public Operator {
 public:
  ResultWriter(const RowSink& sink, TaskCounters& counters) : sink_(sink), counters_(counters) {}

  Result<void> Push(Batch batch) override {
    TRY(FaultPoint("task.result"));
    counters_.rows += batch.rows;
    return sink_(batch);
  }
  Result<void> Finish() override { return {}; }

 private:
  const RowSink& sink_;
  TaskCounters& counters_;
};

Result<void> RunBranch(const Branch& branch, const pb::TaskSpec& spec, TaskContext& task, Operator& last) {
  std::vector<std::unique_ptr<Operator>> operators;
  Operator* first = &last;
  for (const auto& step : std::views::reverse(branch.steps)) {
    first = operators.emplace_back(step->make(task, *first)).get();
  }
  if (!first->Satisfied()) TRY(branch.source.run(spec, task, *first));
  return first->Finish();
}

}  // namespace

Query::Query(std::string id, CompiledPlan plan, const Identity& user, WorkerResources& worker)
    : id_(std::move(id)), plan_(std::move(plan)), worker_(worker), storage_(worker.storage_of(user)) {}

pb::TaskOutcome Query::RunTask(const pb::TaskSpec& spec, const RowSink& results, TaskCounters& counters,
                               const std::stop_token& stop) {
  const CodeScope scope(storage_->workspace(), stop);
  pb::TaskOutcome outcome;
  if (const Result<void> ran = Run(spec, results, counters, stop, outcome); !ran)
    outcome.MergeFrom(FailedOutcome(ran.error()));
  return outcome;
}

Result<void> Query::Run(const pb::TaskSpec& spec, const RowSink& results, TaskCounters& counters,
                        const std::stop_token& stop, pb::TaskOutcome& outcome) {
  if (spec.stage() >= plan_.stages.size() || spec.branch() >= plan_.stages[spec.stage()].branches.size() ||
      spec.hash_partitions() == 0) {
    return BadPlan("a task is not part of it");
  }
  TRY(FaultPoint("task.start"));
  Release(spec.released_stages());
  const CompiledStage& stage = plan_.stages[spec.stage()];
  const Branch& branch = stage.branches[spec.branch()];
  const std::shared_ptr<SharedJoinTables> join_tables = JoinTablesOf(spec);
  CountingStorage storage(*storage_, worker_.host, counters);
  TaskContext task{.memory = worker_.memory,
                   .spill_folder = worker_.spill_folder,
                   .storage = storage,
                   .join_tables = *join_tables,
                   .counters = counters,
                   .stop = stop,
                   .task = spec.task(),
                   .attempt = spec.attempt(),
                   .work = &spec};
  task.read_shuffle = [&](uint32_t input, Operator& next) { return ReadShuffle(spec, input, task, next, outcome); };

  std::shared_ptr<ShuffleOutput> output;
  if (&stage == &plan_.stages.back()) {
    ResultWriter writer(results, counters);
    TRY(RunBranch(branch, spec, task, writer));
  } else {
    output = std::make_shared<ShuffleOutput>(spec.stage(), stage.Partitions(spec.hash_partitions()), worker_.memory,
                                             SpillFileOf(spec.stage()));
    ShuffleWriter writer(stage, task, *output);
    TRY(RunBranch(branch, spec, task, writer));
  }
  TRY(FaultPoint("task.finish"));
  *outcome.mutable_summary() = std::move(task.summary);
  if (output != nullptr) {
    outcome.set_rows(counters.rows);
    output->AddSamples(outcome);
    const std::scoped_lock lock(mutex_);
    outputs_[spec.attempt()] = std::move(output);
  }
  return {};
}

Result<void> Query::ReadShuffle(const pb::TaskSpec& spec, uint32_t stage, TaskContext& task, Operator& next,
                                pb::TaskOutcome& outcome) const {
  const CompiledStage& input = plan_.stages[stage];
  const bool merges = !input.order.empty();
  pb::FetchShuffleRequest request;
  request.set_query(id_);
  request.set_partition(input.Partitions(spec.hash_partitions()) == 1 ? 0 : spec.partition());
  *request.mutable_range() = spec.range();
  request.set_bytes(merges ? SpillBatchBytes(worker_.memory.limit()) : kReplyBytes);

  SortedRuns runs(task, input.types, input.order);
  for (const pb::ShufflePiece& piece : spec.inputs()) {
    if (piece.stage() != stage) continue;
    request.set_attempt(piece.attempt());
    RunReader run = [&, read = ReadPiece(piece, request)] {
      Result<std::optional<Batch>> batch = read();
      if (!batch && MeansWorkerLost(batch.error())) outcome.set_lost_worker(piece.worker());
      if (merges && batch && *batch) **batch = RowsInRange(**batch, input.order, spec.range());
      return batch;
    };
    if (merges) {
      runs.Add(std::move(run));
    } else {
      TRY(FeedRun(task, next, run));
    }
  }
  if (runs.empty()) return {};
  TRY_ASSIGN(const RunReader merged, runs.Merge());
  return FeedRun(task, next, merged);
}

RunReader Query::ReadPiece(const pb::ShufflePiece& piece, pb::FetchShuffleRequest request) const {
  if (piece.worker() == worker_.address) {
    return [this, request = std::move(request), next = size_t{0}]() mutable -> Result<std::optional<Batch>> {
      TRY_ASSIGN(const auto output, FindOutput(request.attempt(), request.partition()));
      const auto batches = output->Batches(request.partition(), request.range());
      if (next == batches.size()) return std::nullopt;
      return output->Read(batches[next++]);
    };
  }
  pb::FetchShuffleReply reply;
  reply.set_more(true);
  return [this, &piece, request = std::move(request), reply, next = 0,
          codec = BatchCodec(plan_.stages[piece.stage()].types)]() mutable -> Result<std::optional<Batch>> {
    while (next == reply.batches_size()) {
      if (!reply.more()) return std::nullopt;
      request.set_first_batch(request.first_batch() + std::exchange(next, 0));
      TRY_ASSIGN(reply, worker_.peers.Call(piece.worker(), kFetchShuffle, request));
    }
    return codec.Decode(std::move(*reply.mutable_batches(next++)));
  };
}

Result<pb::FetchShuffleReply> Query::Fetch(const pb::FetchShuffleRequest& request) const {
  TRY(FaultPoint("shuffle.fetch"));
  TRY_ASSIGN(const auto output, FindOutput(request.attempt(), request.partition()));
  const auto batches = output->Batches(request.partition(), request.range());
  const BatchCodec codec(plan_.stages[output->stage()].types);
  pb::FetchShuffleReply reply;
  uint64_t next = request.first_batch();
  for (uint64_t bytes = 0; next < batches.size() && bytes < request.bytes(); ++next) {
    TRY_ASSIGN(std::string encoded, output->Encode(batches[next], codec));
    bytes += encoded.size();
    reply.add_batches(std::move(encoded));
  }
  reply.set_more(next < batches.size());
  return reply;
}

void Query::Release(std::span<const uint32_t> stages) {
  if (stages.empty()) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(outputs_, [&](const auto& entry) { return std::ranges::contains(stages, entry.second->stage()); });
}

Result<std::shared_ptr<const ShuffleOutput>> Query::FindOutput(uint64_t attempt, uint32_t partition) const {
  const std::scoped_lock lock(mutex_);
  const auto found = outputs_.find(attempt);
  if (found == outputs_.end() || partition >= found->second->partitions()) {
    return Fail(Code::kNotFound, "the output of an earlier task is gone");
  }
  return found->second;
}

std::shared_ptr<SpillFile> Query::SpillFileOf(uint32_t stage) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<SpillFile> file = spill_files_[stage].lock();
  if (file == nullptr) {
    file = std::make_shared<SpillFile>(worker_.spill_folder, plan_.stages[stage].types);
    spill_files_[stage] = file;
  }
  return file;
}

std::shared_ptr<SharedJoinTables> Query::JoinTablesOf(const pb::TaskSpec& spec) {
  const std::pair wanted(spec.stage(), spec.generation());
  const std::scoped_lock lock(mutex_);
  if (std::exchange(join_stage_and_generation_, wanted) != wanted || join_tables_ == nullptr) {
    join_tables_ = std::make_shared<SharedJoinTables>();
  }
  return join_tables_;
}

pb::TaskOutcome FailedOutcome(const Error& error) {
  pb::TaskOutcome outcome;
  outcome.set_error_code(std::to_underlying(error.code));
  outcome.set_error_message(error.message);
  return outcome;
}

}  // namespace skep::mrexec

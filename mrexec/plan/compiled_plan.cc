#include "mrexec/plan/compiled_plan.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "mrexec/code/script.h"
#include "mrexec/operators/aggregation.h"
#include "mrexec/operators/expand.h"
#include "mrexec/operators/fork.h"
#include "mrexec/operators/hash_join.h"
#include "mrexec/operators/sort.h"
#include "mrexec/operators/streaming.h"
#include "mrexec/operators/window.h"
#include "mrexec/records/program.h"
#include "mrexec/records/record_keys.h"

namespace skep::mrexec {
namespace {

constexpr uint64_t kAllRows = std::numeric_limits<uint64_t>::max();

struct Flow {
  std::vector<Branch> branches;
  Types types;
};

uint64_t RowsNeededBy(const pb::Pipeline& reader) {
  if (reader.operators().empty() || !reader.operators(0).has_limit()) return kAllRows;
  const pb::LimitOperator& limit = reader.operators(0).limit();
  return limit.count() + std::min(limit.offset(), kAllRows - limit.count());
}

// Adds one stage to a plan.
class StageCompiler {
 public:
  explicit StageCompiler(CompiledPlan& plan) : plan_(plan) {}

  Result<void> Compile(const pb::Stage& message, bool last) && {
    TRY_ASSIGN(Flow flow, CompilePipeline(message.pipeline()));
    stage_.branches = std::move(flow.branches);
    stage_.types = std::move(flow.types);
    if (!last) stage_.kind = message.output().kind();
    const StepInput rows(stage_.types);
    if (stage_.kind == pb::StageOutput::HASH) {
      TRY_ASSIGN(stage_.hash_columns, rows.Columns(message.output().columns()));
    } else if (stage_.kind == pb::StageOutput::RANGE) {
      TRY_ASSIGN(stage_.order, ReadSortKeys(message.output().order(), rows));
      if (stage_.order.empty()) return BadPlan("a range shuffle has no keys");
      stage_.ranges = message.output().ranges();
      stage_.numbered = message.output().numbered();
    } else if (stage_.kind == pb::StageOutput::BUCKET) {
      TRY_ASSIGN(stage_.bucketing, Bucketing::Read(message.output().buckets(), rows));
      stage_.task_per_bucket = message.output().task_per_bucket();
    }
    plan_.stages.push_back(std::move(stage_));
    return {};
  }

 private:
  Result<Flow> CompilePipeline(const pb::Pipeline& message) {
    TRY_ASSIGN(Flow flow, message.has_union_all() ? CompileUnion(message.union_all()) : CompileSource(message));
    for (const pb::Operator& op : message.operators()) {
      StepInput input(std::move(flow.types));
      TRY_ASSIGN(Step step, Prepare(op, input, flow.branches));
      plan_.deterministic = plan_.deterministic && input.deterministic();
      flow.types = step.output;
      const auto shared = std::make_shared<const Step>(std::move(step));
      for (Branch& branch : flow.branches) branch.steps.push_back(shared);
    }
    return flow;
  }

  Result<Flow> CompileUnion(const pb::UnionSource& message) {
    if (message.inputs().empty()) return BadPlan("a union has no inputs");
    Flow all;
    for (const pb::Pipeline& input : message.inputs()) {
      TRY_ASSIGN(Flow flow, CompilePipeline(input));
      if (!all.branches.empty() && flow.types != all.types) return BadPlan("the inputs of a union differ in type");
      all.types = std::move(flow.types);
      std::ranges::move(flow.branches, std::back_inserter(all.branches));
    }
    return all;
  }

  Result<Flow> CompileSource(const pb::Pipeline& message) {
    Branch branch;
    if (message.has_scan()) {
      branch.scan = &message.scan();
      TRY_ASSIGN(branch.source, PrepareScan(message.scan()));
    } else if (message.has_values()) {
      TRY_ASSIGN(branch.source, PrepareValues(message.values()));
    } else if (message.has_shuffle()) {
      branch.shuffle = message.shuffle();
      TRY_ASSIGN(const CompiledStage* input, ReadStage(message.shuffle(), RowsNeededBy(message)));
      branch.source.output = input->types;
      branch.source.run = [stage = message.shuffle()](const pb::TaskSpec& /*work*/, TaskContext& task, Operator& next) {
        return task.read_shuffle(stage, next);
      };
    } else {
      return BadPlan("a pipeline has no source");
    }
    plan_.deterministic = plan_.deterministic && branch.source.deterministic;
    Flow flow{.types = branch.source.output};
    flow.branches.push_back(std::move(branch));
    return flow;
  }

  Result<const CompiledStage*> ReadStage(uint32_t number, uint64_t rows_needed) {
    if (number >= plan_.stages.size()) return BadPlan("a stage reads one that is not before it");
    if (!std::ranges::contains(stage_.inputs, number)) stage_.inputs.push_back(number);
    CompiledStage& input = plan_.stages[number];
    if (input.kind == pb::StageOutput::GATHER && input.writes.empty()) {
      input.rows_needed = std::max(input.rows_needed.value_or(0), rows_needed);
    }
    return &input;
  }

  Result<Step> Prepare(const pb::Operator& op, StepInput& input, std::span<const Branch> branches) {
    switch (op.kind_case()) {
      case pb::Operator::kFilter:
        return PrepareFilter(op.filter(), input);
      case pb::Operator::kProject:
        return PrepareProject(op.project(), input);
      case pb::Operator::kLimit:
        return PrepareLimit(op.limit(), input);
      case pb::Operator::kGenerate:
        return PrepareGenerate(op.generate(), input);
      case pb::Operator::kJoin:
        return PrepareJoin(op.join(), input, branches);
      case pb::Operator::kAggregate:
        stage_.accumulates = true;
        return PrepareAggregation(op.aggregate(), input);
      case pb::Operator::kSort:
        stage_.accumulates = true;
        return PrepareSort(op.sort(), input);
      case pb::Operator::kFork:
        return CompileFork(op.fork(), input);
      case pb::Operator::kBranch:
        return PrepareBranch(op.branch(), input);
      case pb::Operator::kWrite:
        stage_.writes.push_back(&op.write());
        return PrepareTableWrite(op.write(), input);
      case pb::Operator::kWindow:
        return PrepareWindow(op.window(), input);
      case pb::Operator::kScript:
        plan_.deterministic = false;
        return PrepareScript(op.script(), input);
      case pb::Operator::kProgram:
        plan_.deterministic = plan_.deterministic && op.program().command().empty();
        return PrepareProgram(op.program(), input);
      case pb::Operator::kRecordKeys:
        return PrepareRecordKeys(op.record_keys(), input);
      case pb::Operator::kExpand:
        return PrepareExpand(op.expand(), input);
      case pb::Operator::KIND_NOT_SET:
        break;
    }
    return BadPlan("an operator is of an unknown kind");
  }

  Result<Step> CompileFork(const pb::ForkOperator& fork, StepInput& input) {
    std::vector<std::vector<Step>> branches;
    for (const pb::ForkOperator::Branch& branch : fork.branches()) {
      std::vector<Step>& steps = branches.emplace_back();
      for (const pb::Operator& op : branch.operators()) {
        StepInput rows(steps.empty() ? input.types() : steps.back().output);
        TRY_ASSIGN(Step step, Prepare(op, rows, {}));
        input.Absorb(rows);
        steps.push_back(std::move(step));
      }
    }
    return PrepareFork(std::move(branches), input);
  }

  Result<Step> PrepareJoin(const pb::JoinOperator& join, StepInput& input, std::span<const Branch> branches) {
    TRY_ASSIGN(const CompiledStage* right, ReadStage(join.right_stage(), kAllRows));
    const bool broadcast = right->kind == pb::StageOutput::BROADCAST;
    const std::optional<uint32_t> left = branches.size() == 1 ? branches.front().shuffle : std::nullopt;
    const pb::ScanSource* scan = branches.size() == 1 ? branches.front().scan : nullptr;
    const bool alike = right->bucketing ? scan != nullptr && right->task_per_bucket &&
                                              scan->bucket_count() == right->bucketing->count()
                                        : left && plan_.stages[*left].kind == right->kind && right->order.empty();
    if (!broadcast && !alike) return BadPlan("the two sides of a join are not partitioned alike");
    return PrepareHashJoin(join, input, right->types, broadcast);
  }

  CompiledPlan& plan_;
  CompiledStage stage_;
};

}  // namespace

uint32_t CompiledStage::Partitions(uint32_t hash_partitions) const {
  if (bucketing) return task_per_bucket ? bucketing->count() : std::min(hash_partitions, bucketing->count());
  return kind == pb::StageOutput::HASH ? hash_partitions : 1;
}

Result<CompiledPlan> CompiledPlan::Compile(const pb::Plan& message) {
  if (message.stages().empty()) return BadPlan("it has no stages");
  CompiledPlan plan;
  for (int i = 0; i < message.stages_size(); ++i) {
    TRY(StageCompiler(plan).Compile(message.stages(i), i + 1 == message.stages_size()));
  }
  for (CompiledStage& stage : plan.stages) {
    if (stage.rows_needed == kAllRows) stage.rows_needed.reset();
  }
  return plan;
}

}  // namespace skep::mrexec

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "common/result.h"
#include "mrexec/expr/evaluator.h"
#include "mrexec/operators/storage.h"
#include "mrexec/operators/task_counters.h"
#include "mrexec/plan/task.pb.h"
#include "mrexec/rows/batches.h"
#include "mrexec/rows/memory.h"
#include "warehouse/formats/reader.h"

namespace skep::mrexec {

class Operator;
class SharedJoinTables;

// What the operators of one attempt at a task share. It outlives them.
struct TaskContext {
  MemoryBudget& memory;
  const std::filesystem::path& spill_folder;
  Storage& storage;
  SharedJoinTables& join_tables;
  TaskCounters& counters;
  std::stop_token stop;
  uint32_t task = 0;     // Its number in its stage, the same on every attempt.
  uint64_t attempt = 0;  // Unique in the query.
  // Pushes this task's part of an earlier stage's output, until the operator is satisfied.
  std::function<Result<void>(uint32_t stage, Operator&)> read_shuffle;
  pb::QuerySummary summary;
  const pb::TaskSpec* work = nullptr;
};

// One step of a running task. Rows are pushed through a chain of these on one thread.
class Operator {
 public:
  virtual ~Operator() = default;

  // `batch` has at least one row.
  virtual Result<void> Push(warehouse::Batch batch) = 0;
  // The input has ended: pushes on what was held back, and finishes the rest of the chain.
  virtual Result<void> Finish() = 0;
  // True once more input would change nothing.
  [[nodiscard]] virtual bool Satisfied() const { return false; }
  // Tests on input rows that a scan may apply early. Each drops only rows that could not affect the output, and may
  // grow stricter as rows are pushed.
  virtual Result<std::vector<warehouse::FilterStep>> EarlyFilters() { return {}; }
};

// An operator with another after it.
class ChainedOperator : public Operator {
 public:
  ChainedOperator(TaskContext& task, Operator& next) : task_(task), next_(next) {}

  Result<void> Finish() override { return next_.Finish(); }
  [[nodiscard]] bool Satisfied() const override { return next_.Satisfied(); }

 protected:
  Result<void> Emit(warehouse::Batch batch);

  [[nodiscard]] TaskContext& task() const { return task_; }
  [[nodiscard]] Operator& next() const { return next_; }

 private:
  TaskContext& task_;
  Operator& next_;
};

// Pushes `batch` unless it is empty or unwanted. This is where a task notices that it was stopped.
Result<void> Feed(const TaskContext& task, Operator& next, warehouse::Batch batch);
Result<void> CheckRunning(const std::stop_token& stop);

// Gives the columns of `steps` their numbers in an operator's input, and drops each step that uses one without any.
void RenumberFilters(std::vector<warehouse::FilterStep>& steps,
                     const std::function<std::optional<int>(int)>& source_of);

// An operator of a plan, checked against its input, from which each task makes its own. Outlives those.
struct Step {
  Types output;
  std::function<std::unique_ptr<Operator>(TaskContext&, Operator& next)> make;
};

// Checks the parts of a plan that refer to an operator's input.
class StepInput {
 public:
  explicit StepInput(Types types) : types_(std::move(types)) {}

  [[nodiscard]] const Types& types() const { return types_; }
  // False once an expression such as rand() has been read.
  [[nodiscard]] bool deterministic() const { return deterministic_; }

  Result<ExprPtr> Expression(const pb::Expr& message);
  Result<ExprPtr> Condition(const pb::Expr& message);
  Result<std::vector<ExprPtr>> Expressions(const google::protobuf::RepeatedPtrField<pb::Expr>& messages);
  [[nodiscard]] Result<std::vector<int>> Columns(std::span<const uint32_t> positions) const;

  // Takes on the verdict of an input that was derived from this one.
  void Absorb(const StepInput& other) { deterministic_ = deterministic_ && other.deterministic_; }

 private:
  Types types_;
  bool deterministic_ = true;
};

Result<std::vector<warehouse::Column>> ReadColumns(const google::protobuf::RepeatedPtrField<pb::PlanColumn>& messages);
Types TypesOf(std::span<const warehouse::Column> columns);
Types TypesOf(std::span<const ExprPtr> expressions);

// The error for a plan that breaks a rule of plan.proto.
std::unexpected<Error> BadPlan(std::string_view fault);

// Evaluates several expressions into the columns of a batch.
class Projection {
 public:
  Projection(std::span<const ExprPtr> expressions, const TaskContext& task);

  Result<warehouse::Batch> Evaluate(const warehouse::Batch& batch);

 private:
  std::vector<Evaluator> evaluators_;
};

}  // namespace skep::mrexec

#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mrexec/code/child.h"
#include "mrexec/operators/operator.h"

namespace skep::mrexec {

Result<Step> PrepareProgram(const pb::ProgramOperator& message, const StepInput& input);

// What the ways to run a mapper, a combiner or a reducer share. A task without records does not start its program.
class Program : public ChainedOperator {
 public:
  Program(const pb::ProgramOperator& message, TaskContext& task, Operator& next)
      : ChainedOperator(task, next), message_(message) {}
  ~Program() override;

  Result<void> Push(warehouse::Batch batch) final;
  Result<void> Finish() final;

 protected:
  struct Record {
    std::string_view key;
    std::optional<std::string_view> value;
  };

  virtual Result<void> Consume(const warehouse::Batch& batch) = 0;
  // Emits the last records. Called only if there were any to consume.
  virtual Result<void> Drain() = 0;

  // With `areas`, the program gets private pipes and then those descriptors.
  Result<std::unique_ptr<Child>> Launch(std::span<const int> areas = {});
  // The text must last until the next TakeRecords.
  void Add(const Record& record) { records_.push_back(record); }
  void AddLine(std::string_view line);
  Result<warehouse::Batch> TakeRecords();

  [[nodiscard]] const pb::ProgramOperator& message() const { return message_; }

 private:
  // Whether a line of the program's stderr was a counter or a status.
  Result<bool> TakeReport(std::string_view line);
  void Count(std::string_view what, int64_t records);

  const pb::ProgramOperator& message_;
  std::filesystem::path folder_;
  std::vector<Record> records_;
  bool started_ = false;
};

std::unique_ptr<Operator> MakeLineProgram(const pb::ProgramOperator& message, TaskContext& task, Operator& next);
std::unique_ptr<Operator> MakeNativeProgram(const pb::ProgramOperator& message, TaskContext& task, Operator& next);

}  // namespace skep::mrexec

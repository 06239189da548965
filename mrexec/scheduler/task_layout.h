#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/proto/membership.pb.h"
#include "mrexec/plan/compiled_plan.h"

// How a plan is cut into tasks.
namespace skep::mrexec {

struct TaskLayout {
  struct FilePart {
    const pb::ScanPartition* partition = nullptr;
    const pb::LocatedFile* file = nullptr;
    std::vector<pb::Split> splits;
  };

  uint32_t branch = 0;
  uint32_t partition = 0;
  uint32_t ranges = 0;  // If it reads a RANGE shuffle, how many tasks share that.
  // A run of the scan's splits, so that tasks in their order give rows in the files' order.
  std::vector<FilePart> files;
  // Where all of those are stored. Empty if it does not matter.
  std::vector<std::string> hosts;
};

struct PlanLayout {
  uint32_t hash_partitions = 1;
  std::vector<std::vector<TaskLayout>> stages;  // Each has at least one task.
};

// The bytes that a plan reads, with an allowance for opening each file.
uint64_t ScanCost(const CompiledPlan& plan);

// A scan task reads at least about `min_task_bytes`. The layout points into the plan's message.
PlanLayout LayOut(const CompiledPlan& plan, std::span<const pb::WorkerInfo> workers, uint64_t min_task_bytes);

// Range `number` of `count`, which share about evenly the rows that `samples` stand for. Those are sorted.
pb::KeyRange RangeOf(std::span<const std::string> samples, uint32_t number, uint32_t count);
// The keys that start with the INT `number`.
pb::KeyRange NumberedRange(uint32_t number);
// Keys at even steps through all the rows of a RANGE stage.
std::vector<std::string> MergeSamples(std::span<const pb::TaskOutcome* const> tasks);

}  // namespace skep::mrexec

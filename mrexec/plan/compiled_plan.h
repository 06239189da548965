#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mrexec/operators/operator.h"
#include "mrexec/operators/sources.h"
#include "mrexec/operators/table_write.h"
#include "mrexec/rows/normalized_keys.h"

namespace skep::mrexec {

// The way from one source to the end of its stage. A stage has several if it holds a union.
struct Branch {
  Source source;
  const pb::ScanSource* scan = nullptr;
  std::optional<uint32_t> shuffle;
  std::vector<std::shared_ptr<const Step>> steps;
};

struct CompiledStage {
  std::vector<Branch> branches;
  Types types;
  std::vector<uint32_t> inputs;  // The stages that it reads, each once.
  std::vector<const pb::TableWriteOperator*> writes;

  pb::StageOutput::Kind kind = pb::StageOutput::GATHER;
  std::vector<int> hash_columns;
  std::vector<OrderKey> order;  // Of a RANGE stage, as are the next two.
  uint32_t ranges = 0;
  bool numbered = false;
  std::optional<Bucketing> bucketing;
  bool task_per_bucket = false;
  // Its readers need no more than this many of its first rows.
  std::optional<uint64_t> rows_needed;
  // It aggregates or sorts, so the fewer tasks it has, the less work it does or leaves.
  bool accumulates = false;

  // How many partitions each of its tasks leaves.
  [[nodiscard]] uint32_t Partitions(uint32_t hash_partitions) const;
};

// A plan whose types are known and whose references have been checked. Immutable, and points into its message.
struct CompiledPlan {
  static Result<CompiledPlan> Compile(const pb::Plan& message);

  std::vector<CompiledStage> stages;
  // Whether each task gives the same rows in the same order every time that it runs.
  bool deterministic = true;
};

}  // namespace skep::mrexec

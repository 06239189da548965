#pragma once

#include <optional>
#include <vector>

#include "mapreduce/job_input.h"

namespace skep::mapreduce {

struct Programs {
  std::vector<pb::ProgramOperator> map;  // One after the other.
  std::optional<pb::ProgramOperator> combine;
  std::optional<pb::ProgramOperator> reduce;  // Absent for IdentityReducer.
};

// A job's mapper, combiner and reducer. `job_id` is for their environment.
Result<Programs> PlanPrograms(const pb::StreamingJob& job, const JobSettings& settings, JobInput::Kind input,
                              std::string_view job_id);

}  // namespace skep::mapreduce

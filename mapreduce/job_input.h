#pragma once

#include "client/leases.h"
#include "mapreduce/job_settings.h"
#include "mrexec/plan/plan.pb.h"

namespace skep::mapreduce {

struct JobInput {
  enum class Kind : uint8_t { kLines, kKeyedLines, kXml };

  Kind kind = Kind::kLines;
  pb::ScanSource scan;  // Gives each record as one STRING.
};

// The scan reads blocks that last as long as `pin`.
Result<JobInput> PlanInput(const pb::StreamingJob& job, const JobSettings& settings, FileSystem& fs, const Pin& pin);

}  // namespace skep::mapreduce

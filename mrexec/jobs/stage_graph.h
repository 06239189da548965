#pragma once

#include "common/proto/jobs.pb.h"
#include "mrexec/plan/plan.pb.h"

namespace skep::mrexec {

// Appends an outline of each of the plan's stages to the job's.
void AddStages(const pb::Plan& plan, pb::JobReport& job);

}  // namespace skep::mrexec

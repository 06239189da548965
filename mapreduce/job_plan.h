#pragma once

#include "common/path.h"
#include "mapreduce/programs.h"

namespace skep::mapreduce {

// How the job's part files are written.
Result<pb::StorageFormat> OutputFormatOf(const JobSettings& settings);

// A map stage and, unless the job has no reducers, a reduce stage. Each task of the last writes a file in `staging`.
Result<pb::Plan> PlanStages(pb::ScanSource input, const Programs& programs, const JobSettings& settings,
                            const pb::StorageFormat& output, const Path& staging);

}  // namespace skep::mapreduce

#pragma once

#include <filesystem>
#include <string>

#include "common/process.h"
#include "common/result.h"
#include "mrexec/plan/task.pb.h"

namespace skep::mrexec {

// How to start a task's program in `folder`, with the environment that Hadoop Streaming gives it.
Result<SpawnOptions> CommandOf(const pb::ProgramOperator& program, const std::filesystem::path& folder,
                               const pb::TaskSpec& work);

// For messages: "the mapper 'count.py' on /books/emma.txt".
std::string NameOf(const pb::ProgramOperator& program, const pb::TaskSpec& work);

}  // namespace skep::mrexec

#pragma once

#include <span>

#include "common/path.h"
#include "shell/jobs/streaming_options.h"

namespace skep {

class FileSystem;

// Lists `files` in the job, a folder's one by one. Those of this machine are first copied into the cluster's `uploads`.
Result<void> ShipFiles(std::span<const FileToShip> files, FileSystem& fs, const Path& uploads, pb::StreamingJob& job);

}  // namespace skep

#pragma once

#include <filesystem>

#include "common/result.h"

namespace skep {

// Moves the log, and stderr with it, to `file`. When that has `max_bytes` it becomes NAME.1.log, and so on up to
// `old_files`. Call it before other threads start.
Result<void> LogToFile(const std::filesystem::path& file, size_t max_bytes, size_t old_files);

}  // namespace skep

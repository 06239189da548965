#pragma once

#include <chrono>

#include "common/path.h"
#include "common/result.h"

namespace skep {

class FileSystem;

// Deleted entries wait under /user/NAME/.Trash/Current. A checkpoint renames Current to the time, as
// yyMMddHHmmss in UTC, and is deleted once it is older than the retention.
inline constexpr std::chrono::minutes kTrashRetention = std::chrono::hours(24);

// /user/NAME/.Trash
Result<Path> TrashOf(std::string_view user);
// Whether `path` is the caller's trash or lies in it.
bool IsInTrash(const FileSystem& cluster, const Path& path);

// Makes the private folders that will hold `path` in the caller's trash, and returns a free name there, to which
// the caller renames `path`. kInvalidArgument if `path` is in that trash, or contains it.
Result<Path> PrepareTrashPath(FileSystem& cluster, const Path& path);

// Checkpoints the caller's trash, and deletes the checkpoints that are at least `retention` old.
Result<void> SweepTrash(FileSystem& cluster, std::chrono::minutes retention);

// Expires every user's trash, and checkpoints what was begun an hour ago. For the namenode to run, as the superuser.
Result<void> SweepAllTrash(FileSystem& cluster, std::chrono::minutes retention);

}  // namespace skep

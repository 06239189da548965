// The one etcd member of a cluster on one machine. Only Unix sockets in its private folder lead to it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/config.h"
#include "common/result.h"

namespace skep::etcd {

// As etcd names it, relative to the member's folder.
inline constexpr std::string_view kLocalSocket = "client:0";

// For Client::Open. Empty unless the home has such a member.
std::vector<std::string> FindLocalMember(const Config& config);

// The etcd that comes with Skep, or else the one on PATH.
Result<std::filesystem::path> FindProgram();
// Readies the folder of a member that is not running, and returns its configuration file.
Result<std::filesystem::path> ConfigureLocalMember(const Config& config);

}  // namespace skep::etcd

#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"

namespace skep {

// Each takes the words that follow `hdfs fsck`, `hdfs dfsadmin` and so on, and returns the exit code.
int RunFsck(std::span<const std::string> arguments, const CommandEnvironment& environment);
int RunDfsAdmin(std::span<const std::string> arguments, const CommandEnvironment& environment);
int RunHaAdmin(std::span<const std::string> arguments, const CommandEnvironment& environment);
int RunBalancer(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/result.h"

namespace skep {

class FileSystem;

// Opens the cluster as `proxy_user`, or as the caller if that is empty.
using Connector = std::function<Result<std::shared_ptr<FileSystem>>(std::string_view proxy_user)>;

// What a command line runs in. The descriptors stay the caller's.
struct CommandEnvironment {
  int input = 0;
  int output = 1;
  int errors = 2;
  // Called at most once, and only when the command needs the cluster.
  Connector connect;
  // For a server that runs a user's command: refuses local files and other clusters, which it would reach as itself.
  bool only_this_cluster = false;
  // If set, where relative paths on the default file system start.
  std::string working_folder;
};

// Runs the words that follow `hadoop fs`, such as {"-D", "dfs.replication=2", "-put", "a", "/b"}.
// Returns Hadoop's exit code: 0, 1 if a path failed, or 255 for a wrong command line.
// HADOOP_USER_NAME in the process's environment is handed to `connect`.
int RunFsCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);
// The same for the words that follow `hadoop distcp`.
int RunDistcpCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

// The commands of `mapred`, and `hadoop jar`. Each returns its exit code.
#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"

namespace skep {

int RunStreamingCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);
int RunJobCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);
int RunJarCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

// `-reducer aggregate`, which workers run.
int HostAggregate();

}  // namespace skep

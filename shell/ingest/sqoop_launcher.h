#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"

namespace skep {

// `skep sqoop`. Becomes the program skep-sqoop, which alone pays for loading the databases' client libraries.
// Returns only if it cannot.
int RunSqoopCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

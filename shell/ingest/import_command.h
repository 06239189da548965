#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"

namespace skep {

// `skep import`. Returns the exit code.
int RunImportCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

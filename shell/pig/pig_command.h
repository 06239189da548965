#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"

namespace skep {

// Runs Pig's command line. Returns 0, 2 if the script failed, or 4 for a wrong command line.
int RunPigCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

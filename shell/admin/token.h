#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"
#include "common/result.h"

namespace skep {

// Runs the words that follow `skep token`.
Result<void> RunTokenCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"
#include "common/result.h"

namespace skep {

// `skep console`
Result<void> RunConsoleCommand(std::span<const std::string> arguments, const CommandEnvironment& environment);

}  // namespace skep

#pragma once

#include <span>
#include <string>

#include "client/commands/fs_shell.h"
#include "common/result.h"

namespace skep::sqoop {

// Runs the words that follow `sqoop`.
Result<void> RunTool(std::span<const std::string> words, const CommandEnvironment& environment);

}  // namespace skep::sqoop

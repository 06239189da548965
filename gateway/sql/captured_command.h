#pragma once

#include <functional>
#include <span>
#include <string>

#include "client/commands/fs_shell.h"
#include "common/result.h"

namespace skep::gateway {

using LineSink = std::function<Result<void>(std::span<const std::string> lines)>;

// Runs a command without input, and hands its output to `sink` as it comes. If the command fails, what it wrote to its
// standard error joins the message. If `sink` fails, the command's output is closed.
Result<void> RunCaptured(const std::function<Result<void>(CommandEnvironment)>& command, const LineSink& sink);

}  // namespace skep::gateway

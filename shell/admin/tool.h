#pragma once

#include <span>
#include <string>

#include "client/commands/command.h"

namespace skep::commands {

// Runs `skep NAME [generic options] WORDS`, or explains it if the first word asks for help.
int RunTool(const Command& tool, std::span<const std::string> words, const CommandEnvironment& environment);
// The same for a tool whose first word chooses one of `commands`. `ending` closes its help.
int RunToolOfCommands(std::string_view name, const Commands& commands, std::string_view ending,
                      Result<void> (*dispatch)(Shell&, Arguments&), std::span<const std::string> words,
                      const CommandEnvironment& environment);

}  // namespace skep::commands

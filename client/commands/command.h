#pragma once

#include <string_view>
#include <vector>

#include "client/commands/arguments.h"
#include "client/commands/shell.h"
#include "common/result.h"

namespace skep::commands {

struct Command {
  std::string_view name;
  std::string_view synopsis;
  std::string_view help;
  Syntax syntax;
  // A failure ends the command; that of a single path goes to Shell::Report instead.
  Result<void> (*run)(Shell&, Arguments&) = nullptr;
};

using Commands = std::vector<Command>;

// Null if none has this name.
const Command* FindCommand(const Commands& commands, std::string_view name);

// "-name synopsis :" and the help below it.
std::string HelpOf(const Command& command);

// Runs a command on the words after its name, and returns its exit code. `usage` follows a wrong command line.
int RunCommand(const Command& command, std::span<const std::string> words, Shell& shell, std::string_view usage);

// Each is defined beside its commands' code.
Commands AclCommands();
Commands CopyCommands();
Commands CreateCommands();
Commands DisplayCommands();
Commands FindCommands();
Commands JoinCommands();
Commands ListCommands();
Commands PermissionCommands();
Commands RemoveCommands();
Commands ReplicationCommands();
Commands SpaceCommands();
Commands StatCommands();
Commands XattrCommands();

// Not one of fs.
const Command& DistcpCommand();

}  // namespace skep::commands

#include "shell/admin/tool.h"

#include "common/text.h"

namespace skep::commands {
namespace {

bool AsksForHelp(std::string_view word) { return word == "-help" || word == "--help" || word == "-h"; }

}  // namespace

int RunTool(const Command& tool, std::span<const std::string> words, const CommandEnvironment& environment) {
  Console console(environment.output, environment.errors);
  const Result<Settings> settings = Settings::Take(words);
  if (!settings) {
    console.Complain(settings.error().message);
    return Shell::kMisuse;
  }
  const std::string usage = Format("Usage: skep {} {}", tool.name, tool.synopsis);
  if (!words.empty() && AsksForHelp(words.front())) {
    console.Line("{}\n{}", usage, tool.help);
    return console.Finish(tool.name) ? 0 : Shell::kFailure;
  }
  Shell shell(tool.name, *settings, environment, console);
  return RunCommand(tool, words, shell, usage);
}

int RunToolOfCommands(std::string_view name, const Commands& commands, std::string_view ending,
                      Result<void> (*dispatch)(Shell&, Arguments&), std::span<const std::string> words,
                      const CommandEnvironment& environment) {
  std::string synopsis = "COMMAND";
  std::string help;
  for (const Command& command : commands) {
    synopsis += Format("\n\t[{}]", Trim(Format("-{} {}", command.name, command.synopsis)));
    help += Format("\n{}", HelpOf(command));
  }
  help += Format("\n\n{}", ending);
  return RunTool({name, synopsis, help, {.min_operands = 1, .dashed_operands = true}, dispatch}, words, environment);
}

}  // namespace skep::commands

#include "tests/harness/transcript.h"

#include "common/files.h"
#include "common/text.h"
#include "tests/harness/expect.h"
#include "tests/harness/paths.h"

namespace skep::test {
namespace {

struct ShownCommand {
  std::string line;
  std::string output;
};

std::vector<ShownCommand> CommandsOf(std::string_view page) {
  std::vector<ShownCommand> commands;
  bool in_block = false;
  for (const std::string_view line : Split(page, '\n')) {
    in_block &= line != "```";
    if (line.starts_with("$ ")) {
      commands.push_back({std::string(line.substr(2))});
      in_block = true;
    } else if (in_block && line.starts_with("> ")) {
      commands.back().line.append("\n").append(line.substr(2));
    } else if (in_block) {
      commands.back().output.append(line) += '\n';
    }
  }
  return commands;
}

}  // namespace

void ExpectPageHolds(std::string_view page, CommandOptions options) {
  options.environment.push_back(Format("PATH={}:{}", SkepProgram().parent_path().native(), std::getenv("PATH")));
  ASSERT_OK_ASSIGN(const std::string text, ReadFile(SourcePath(page)));
  const std::vector<ShownCommand> commands = CommandsOf(text);
  ASSERT_FALSE(commands.empty());
  for (const auto& [line, output] : commands) {
    const CommandResult result = RunCommand({"sh", "-c", line}, options);
    ASSERT_EQ(result.exit_code, 0) << line << '\n' << result.err;
    EXPECT_EQ(result.out, output) << line;
  }
}

}  // namespace skep::test

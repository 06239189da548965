// Runs the worked example as its page gives it.

#include "common/files.h"
#include "common/text.h"
#include "tests/ingest/database_server.h"
#include "tests/ingest/fixture.h"

namespace skep::test {
namespace {

struct ShownCommand {
  std::string line;
  std::string output;
};

// Each line that starts with `$`, and the lines after it in its block.
std::vector<ShownCommand> CommandsOf(std::string_view page) {
  std::vector<ShownCommand> commands;
  bool in_output = false;
  for (const std::string_view line : Split(page, '\n')) {
    in_output &= line != "```";
    if (line.starts_with("$ ")) {
      commands.push_back({std::string(line.substr(2))});
      in_output = true;
    } else if (in_output) {
      commands.back().output.append(line) += '\n';
    }
  }
  return commands;
}

using Pipeline = IngestTest;

TEST_F(Pipeline, GivesWhatItsPageShows) {
  SKIP_UNLESS(DatabaseServer::HasMariaDb(), "needs mariadbd");
  ASSERT_OK_ASSIGN(const auto server, DatabaseServer::StartMariaDb());
  ASSERT_OK_ASSIGN(const std::string reviews, ReadFile(SourcePath("examples/reviews/reviews.sql")));
  ASSERT_EQ(server->Sql(reviews + "DO 0"), "");
  Run({"fs", "-put", "-", ".password"}, {.input = DatabaseServer::kPassword});

  const CommandOptions options{
      .environment = cluster_->Environment() +
                     std::vector{"DB=" + server->url(),
                                 Format("PATH={}:{}", SkepProgram().parent_path().native(), std::getenv("PATH"))},
      .folder = SourcePath("examples/reviews")};
  ASSERT_OK_ASSIGN(const std::string page, ReadFile(SourcePath("docs/pipeline.md")));
  const std::vector<ShownCommand> commands = CommandsOf(page);
  ASSERT_FALSE(commands.empty());
  for (const auto& [line, output] : commands) {
    const CommandResult result = RunCommand({"sh", "-c", line}, options);
    ASSERT_EQ(result.exit_code, 0) << line << '\n' << result.err;
    EXPECT_EQ(result.out, output) << line;
  }
}

}  // namespace
}  // namespace skep::test

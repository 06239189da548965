// Runs the cases in cases/*.t on the files of data/, once on the cluster and once with -x local.
//
// A file starts with statements that each of its cases begins with. A case is a line `== title`, its script, and then
// lines that say what it prints: `> ` in this order, or `~ ` in any. `! ` gives a part of the error that ends it.

#include "common/files.h"
#include "common/text.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

struct PigCase {
  std::string title;
  std::string script;
  std::vector<std::string> lines;
  bool ordered = true;
  std::string error;
};

std::vector<PigCase> ParseCases(std::string_view text) {
  std::vector<PigCase> cases(1);
  for (const std::string_view line : Split(text, '\n')) {
    PigCase& current = cases.back();
    if (line.starts_with("== ")) {
      cases.push_back({.title = std::string(line.substr(3)), .script = cases.front().script});
    } else if (line.starts_with("> ") || line.starts_with("~ ")) {
      current.lines.emplace_back(line.substr(2));
      current.ordered = line.starts_with('>');
    } else if (line.starts_with("! ")) {
      current.error = line.substr(2);
    } else {
      current.script.append(line).append("\n");
    }
  }
  cases.erase(cases.begin());
  return cases;
}

void ExpectOutcome(PigCase expected, const CommandResult& run) {
  std::vector<std::string_view> printed = Split(run.out, '\n');
  printed.pop_back();
  if (!expected.ordered) {
    std::ranges::sort(printed);
    std::ranges::sort(expected.lines);
  }
  EXPECT_EQ(Join(std::vector<std::string>(printed.begin(), printed.end()), "\n"), Join(expected.lines, "\n"));
  EXPECT_EQ(run.exit_code, expected.error.empty() ? 0 : 2) << run.err;
  EXPECT_THAT(run.err, testing::HasSubstr(expected.error));
}

class PigCases : public testing::TestWithParam<std::string> {};

TEST_P(PigCases, PrintWhatPigPrints) {
  ASSERT_OK_ASSIGN(const auto cluster, MiniCluster::Start({.workers = 1}));
  ASSERT_OK_ASSIGN(const std::string text, ReadFile(SourcePath(Format("tests/pig/cases/{}.t", GetParam()))));
  const std::filesystem::path here = cluster->scratch().path();
  std::filesystem::copy(SourcePath("tests/pig/data"), here, std::filesystem::copy_options::recursive);
  ASSERT_EQ(cluster->Skep({"fs", "-put", SourcePath("tests/pig/data"), "/data"}).exit_code, 0);
  const std::vector<PigCase> cases = ParseCases(text);
  ASSERT_FALSE(cases.empty());
  for (const PigCase& one : cases) {
    SCOPED_TRACE(one.title);
    ExpectOutcome(one, cluster->Skep({"pig"}, {.input = "cd /data;" + one.script}));
    // Only loading and storing differ between the modes.
    if (GetParam() == "files") ExpectOutcome(one, cluster->Skep({"pig", "-x", "local"}, {.input = one.script}));
  }
}

INSTANTIATE_TEST_SUITE_P(, PigCases,
                         testing::Values("errors", "expressions", "files", "groups", "relations", "scripts", "untyped"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace skep::test

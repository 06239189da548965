// The command line, the terminal, and what a script leaves on the cluster.

#include "common/files.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"
#include "tests/harness/terminal.h"

namespace skep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class PigCommand : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 1}));
    std::filesystem::copy(SourcePath("tests/pig/data"), here(), std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] std::filesystem::path here() const { return cluster_->scratch().path(); }
  [[nodiscard]] CommandResult Local(std::string_view script) const {
    return cluster_->Skep({"pig", "-x", "local", "-e", std::string(kLoad) + std::string(script)});
  }

  static constexpr std::string_view kLoad = "S = LOAD 'students.txt' AS (name:chararray, age:int, gpa:float);";
  std::unique_ptr<MiniCluster> cluster_;
};

TEST_F(PigCommand, TakesPigsOptionsThroughALink) {
  std::filesystem::create_symlink(SkepProgram(), here() / "pig");
  cluster_->scratch().Write("ages.pig", Format("\xEF\xBB\xBF{}\r\nA = FILTER S BY age >= $low AND age <= $high;\r\n"
                                               "DUMP (FOREACH A GENERATE name)\r\n",
                                               kLoad));
  const auto pig = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {here() / "pig", "-Dpig.x=y", "-useHCatalog", "-x", "local"});
    return RunCommand(words, {.environment = cluster_->Environment(), .folder = here()});
  };
  EXPECT_EQ(pig({"-param_file", "ages.params", "ages.pig"}).out, "(Mary)\n");
  EXPECT_EQ(pig({"-f", "ages.pig", "-p", "high=20", "-m", "ages.params"}).out, "(Mary)\n(Bill)\n");
  EXPECT_THAT(pig({"-r", "-m", "ages.params", "ages.pig"}).out, HasSubstr("age >= 19 AND age <= 19"));
  EXPECT_EQ(pig({"-e", "exec -param low=20 -param high=20 ages.pig; aliases"}).out, "(Bill)\naliases: []\n");
  EXPECT_EQ(pig({"-e", "run -param low=1 -param high=1 ages.pig; aliases"}).out, "aliases: [A, S]\n");

  const CommandResult checked = pig({"-check", "-m", "ages.params", "ages.pig"});
  EXPECT_EQ(checked.exit_code, 0);
  EXPECT_EQ(checked.out, "");
  const CommandResult undefined = pig({"ages.pig"});
  EXPECT_EQ(undefined.exit_code, 2);
  EXPECT_THAT(undefined.err, HasSubstr("ages.pig, line 2, column 24: the parameter low is undefined"));
  EXPECT_EQ(pig({"-x", "storm"}).exit_code, 4);
}

TEST_F(PigCommand, PublishesNoStoreOfABatchThatFails) {
  ASSERT_EQ(cluster_->Skep({"fs", "-put", "students.txt", "/students.txt"}).exit_code, 0);
  const std::string script =
      Format("cd /; {} STORE S INTO 'good'; STORE (FOREACH S GENERATE ToDate(name)) INTO 'bad';", kLoad);
  EXPECT_EQ(cluster_->Skep({"pig", "-e", script}).exit_code, 2);
  EXPECT_EQ(cluster_->Skep({"fs", "-test", "-e", "/good"}).exit_code, 1);

  const CommandResult stored = Local("STORE S INTO 'good';");
  EXPECT_THAT(stored.err, HasSubstr("Successfully stored 6 records"));
  EXPECT_THAT(ListFolder(here() / "good").value(), testing::ElementsAre("_SUCCESS", "part-m-00000"));
  EXPECT_EQ(ReadFile(here() / "good/part-m-00000"), ReadFile(here() / "students.txt"));
}

TEST_F(PigCommand, BuildsNoBagForAlgebraicFunctions) {
  const CommandResult algebraic = Local(R"(
    G = FILTER (GROUP S BY age) BY COUNT(S) > 1;
    EXPLAIN (FOREACH G { high = FILTER S BY gpa > 3; names = DISTINCT high.name; GENERATE group, COUNT(names), AVG(S.gpa); });)");
  EXPECT_THAT(algebraic.out, HasSubstr("avg("));
  EXPECT_THAT(algebraic.out, Not(HasSubstr("collect_")));
  EXPECT_THAT(Local("EXPLAIN (GROUP S BY age);").out, HasSubstr("collect_list"));

  const CommandResult untyped = Local("U = LOAD 'students.txt'; EXPLAIN (FOREACH (GROUP U BY $1) GENERATE SUM(U.$2));");
  EXPECT_THAT(untyped.out, HasSubstr("reads: $1, $2"));
}

TEST_F(PigCommand, CallsARegisteredLibrary) {
  const std::filesystem::path library = SkepProgram().parent_path() / "libip_to_long.so";
  const CommandResult run = Local(Format(R"(
    REGISTER '{0}';
    REGISTER '{0}' AS net;
    DUMP (FOREACH (LIMIT S 1) GENERATE ip_to_long('0.0.1.1') + age, net.ip_to_long(name));)",
                                         library.native()));
  EXPECT_EQ(run.out, "(275,)\n") << run.err;
}

TEST_F(PigCommand, GruntGoesOnAfterAnError) {
  ASSERT_OK_ASSIGN(const auto grunt, Terminal::Start({SkepProgram(), "pig", "-x", "local"}, cluster_->Environment()));
  const auto answer = [&](std::string_view keys, std::string_view awaited) {
    return grunt->Type(keys).and_then([&] { return grunt->Await(awaited); });
  };
  ASSERT_OK(grunt->Await("grunt> "));
  ASSERT_OK(answer(Format("cd {}\n", here().native()), "grunt> "));
  ASSERT_OK(answer("students = LOAD 'students.txt'\n", ">> "));
  ASSERT_OK(answer("AS (name, age:int);\n", "grunt> "));
  ASSERT_OK(answer("A = FILTER students BY old;\n", "there is no field old"));
  ASSERT_OK(grunt->Await("grunt> "));
  ASSERT_OK(answer("dump stud\t\n", "(Sam,)"));
  ASSERT_OK(grunt->Await("grunt> "));
  ASSERT_OK(grunt->Type("quit\n"));
  EXPECT_EQ(grunt->AwaitExit(), 0);
}

}  // namespace
}  // namespace skep::test

// skep token, and skep cluster init.

#include "common/files.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Tokens : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 1}));
    ASSERT_EQ(cluster_->Skep({"token", "issue", "ada", "--groups", "a, b", "--note", "x\ny", "--out", "ada"}).exit_code,
              0);
    ASSERT_EQ(cluster_->Skep({"token", "issue", "bob", "--lifetime", "1h", "--out", "bob"}).exit_code, 0);
  }

  CommandResult With(const std::string& file, std::vector<std::string> arguments) const {
    return cluster_->Skep(std::move(arguments), {.environment = {"SKEP_TOKEN_FILE=" + file}});
  }

  std::unique_ptr<MiniCluster> cluster_;
};

TEST_F(Tokens, AUserSeesAndRevokesOnlyTheirOwn) {
  EXPECT_EQ(With("ada", {"sql", "-S", "-e", "SELECT current_user()"}).out, "ada\n");
  const std::string listed = With("ada", {"token", "list"}).out;
  EXPECT_THAT(listed, ContainsRegex(R"(ada +valid .* a,b +"x\\ny")"));
  EXPECT_THAT(listed, Not(HasSubstr("bob")));
  EXPECT_THAT(With("ada", {"token", "issue", "ada", "--out", "more"}).err, HasSubstr("denied"));
  EXPECT_FALSE(std::filesystem::exists(cluster_->scratch().path() / "more"));

  const std::string id = listed.substr(listed.find('\n') + 1, 16);
  EXPECT_THAT(With("bob", {"token", "revoke", id}).err, HasSubstr("no such token"));
  EXPECT_THAT(With("ada", {"token", "revoke", id}).out, ContainsRegex("ada +revoked"));
  ASSERT_OK(cluster_->Restart("namenode"));
  EXPECT_THAT(With("ada", {"fs", "-ls", "/"}).err, HasSubstr(id + " is revoked"));
  EXPECT_EQ(With("bob", {"fs", "-ls", "/"}).exit_code, 0);
}

TEST_F(Tokens, LiveOnlyInPrivateFiles) {
  using std::filesystem::perms;
  const std::filesystem::path file = cluster_->scratch().path() / "ada";
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_THAT(cluster_->Skep({"token", "issue", "bob", "--out", "ada"}).err, HasSubstr("File exists"));
  const std::string text = ReadFile(file).value();
  EXPECT_THAT(cluster_->Log("namenode") + cluster_->Skep({"token", "list"}).out, Not(HasSubstr("skep1.")));

  ASSERT_OK(ReplaceFile(file, "\xEF\xBB\xBF" + text.substr(0, text.size() - 1) + "\r\n"));
  EXPECT_EQ(With("ada", {"fs", "-ls", "/"}).exit_code, 0);
  std::filesystem::permissions(file, perms::group_read, std::filesystem::perm_options::add);
  EXPECT_THAT(With("ada", {"fs", "-ls", "/"}).err, HasSubstr("chmod 600"));
  ASSERT_OK(ReplaceFile(file, "hunter2"));
  EXPECT_THAT(With("ada", {"fs", "-ls", "/"}).err, HasSubstr("ada: this is not a token"));
}

CommandResult Init(const TempDir& scratch, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {SkepProgram(), "cluster", "init"};
  command.append_range(arguments);
  return RunCommand(command, {.environment = {"SKEP_HOME=" + scratch.path().native()}, .folder = scratch.path()});
}

TEST(ClusterInit, KeepsTheKeysAndTheOperatorsSettingsWhenRunAgain) {
  const TempDir scratch;
  const auto read = [&](const char* name) { return ReadFile(scratch.path() / "c/hosts" / name).value_or(name); };
  ASSERT_EQ(Init(scratch, {"c", "--namenodes", "a"}).err, "");
  const std::string key = read("a/cluster.key");
  const std::string authority = read("a/ca.crt");
  scratch.Write("c/hosts/a/skep.toml", read("a/skep.toml") + "slots = 3\n");
  ASSERT_EQ(Init(scratch, {"c", "--namenodes", "a,B", "--etcd", "a"}).err, "");
  EXPECT_EQ(read("b/cluster.key"), key);
  EXPECT_EQ(read("b/ca.crt"), authority);
  EXPECT_THAT(read("a/skep.toml"), testing::AllOf(HasSubstr(R"(["a:8019", "b:8019"])"), HasSubstr("slots = 3")));
  EXPECT_EQ(ListFolder(scratch.path() / "c/client"), (std::vector<std::string>{"ca.crt", "skep.toml"}));
}

TEST(ClusterInit, RefusesAPlanThatCannotWork) {
  const TempDir scratch;
  scratch.Write("full/file", "");
  EXPECT_THAT(Init(scratch, {"c", "--namenodes", "a,b"}).err, HasSubstr("need --etcd"));
  EXPECT_THAT(Init(scratch, {"c", "--namenodes", "a", "--hosts", "../x"}).err, HasSubstr("neither a host's name"));
  EXPECT_THAT(Init(scratch, {"c", "--namenodes", "a", "--trusted-networks", "lan"}).err, HasSubstr("not a network"));
  EXPECT_THAT(Init(scratch, {"full", "--namenodes", "a"}).err, HasSubstr("not empty"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path() / "c"));
}

TEST(Listening, OffLoopbackTakesACertificate) {
  EXPECT_ERROR(MiniCluster::Start({.config = "[cluster]\nlisten = \"0.0.0.0\""}), Code::kFailedPrecondition,
               "skep cluster init");
}

}  // namespace
}  // namespace skep::test

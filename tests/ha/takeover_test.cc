// What a namenode knows in the first moments of its term.

#include <csignal>
#include <future>
#include <thread>

#include "tests/ha/fixture.h"

namespace skep::test {
namespace {

using Takeover = HaTest;

TEST_F(Takeover, ATokenRevokedJustBeforeStaysRevoked) {
  Start({.datanodes = 0});
  for (const std::string user : {"ada", "bob", "cy"}) {
    ASSERT_EQ(cluster_->Skep({"token", "issue", user, "--out", user}).exit_code, 0);
    ASSERT_EQ(cluster_->Skep({"token", "revoke", "--user", user}).exit_code, 0);
    HandOver();
    EXPECT_THAT(cluster_->Skep({"fs", "-ls", "/"}, {.environment = {"SKEP_TOKEN_FILE=" + user}}).err,
                testing::HasSubstr("is revoked"));
  }
}

TEST_F(Takeover, AStatementThatWaitedForItAlsoWaitsForAWorker) {
  Start({.datanodes = 0, .workers = 1, .config = "[namenode]\nfailover_after = \"5s\""});
  const std::string active = Active();
  const std::string standby = Standby();
  ASSERT_OK(cluster_->Signal("worker-1", SIGSTOP));
  ASSERT_OK(cluster_->Kill(active));
  auto answer = std::async(std::launch::async, [&] { return cluster_->Sql("SELECT 1"); });
  EXPECT_TRUE(Eventually([&] { return StateOf(standby) == "active"; }));
  // The shell is to find no worker at first.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  ASSERT_OK(cluster_->Signal("worker-1", SIGCONT));
  ASSERT_OK_ASSIGN(const std::string output, answer.get());
  EXPECT_EQ(output, "1\n");
}

}  // namespace
}  // namespace skep::test

#include <csignal>
#include <future>

#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

class Drain : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 2, .config = "[worker]\ndrain_time = \"10m\""}));
    ASSERT_OK(cluster_->Kill("worker-2"));
    const std::string folder = cluster_->scratch().path();
    cluster_->scratch().Write("pause", Format("cd '{}'; touch paused; until [ -e go ]; do sleep 0.01; done", folder));
  }

  // Runs the script on worker-1, and tells that worker to stop while the script is in `pause`.
  Result<std::string> AcrossAStop(const std::string& script) {
    auto output = std::async(std::launch::async, [&] { return cluster_->Sql(script); });
    EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(cluster_->scratch().path() / "paused"); }));
    EXPECT_OK(cluster_->Restart("worker-2"));
    EXPECT_OK(cluster_->Signal("worker-1", SIGTERM));
    EXPECT_TRUE(Eventually([&] { return cluster_->Log("worker-1").contains("is stopping"); }));
    EXPECT_EQ(cluster_->Sql("SELECT 1"), "1\n");
    cluster_->scratch().Write("go", "");
    output.wait();
    EXPECT_TRUE(Eventually([&] { return !cluster_->IsRunning("worker-1"); }));
    return output.get();
  }

  std::unique_ptr<MiniCluster> cluster_;
};

TEST_F(Drain, ASessionMovesWithItsVariablesAndDatabase) {
  EXPECT_EQ(AcrossAStop(R"(CREATE DATABASE d; USE d; SET hivevar:v=1; SET a.b=2; SET gone=3; RESET gone;
                           !sh pause;
                           SELECT current_database(), ${v}, ${hiveconf:a.b}; SET gone;)"),
            "d\t1\t2\ngone is undefined\n");
}

TEST_F(Drain, ARunningQueryAndItsTemporaryTableAreSeenToTheEnd) {
  EXPECT_EQ(AcrossAStop(R"(CREATE TEMPORARY TABLE t AS SELECT 7 AS n; ADD FILE pause;
                           SELECT count(*) FROM (SELECT TRANSFORM (n) USING 'sh pause' FROM t) s; SELECT n FROM t;)"),
            "0\n7\n");
}

}  // namespace
}  // namespace skep::test

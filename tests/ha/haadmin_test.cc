#include <nlohmann/json.hpp>

#include "tests/ha/fixture.h"

namespace skep::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;
using HaCommand = HaTest;

TEST_F(HaCommand, MovesAndReportsAsHadoopDoes) {
  Start({.datanodes = 0});
  EXPECT_EQ(HaAdmin({"-transitionToActive", "--forcemanual", "nn1"}).exit_code, 0);
  EXPECT_EQ(HaAdmin({"-getServiceState", "nn1"}).out, "active\n");
  EXPECT_EQ(HaAdmin({"-ns", "prod", "-getServiceState", "namenode-2"}).out, "standby\n");
  EXPECT_THAT(HaAdmin({"-getAllServiceState"}).out,
              ContainsRegex("^127.0.0.1:[0-9]{5} {36}active    \n127.0.0.1:[0-9]{5} {36}standby   \n$"));
  EXPECT_EQ(HaAdmin({"-checkHealth", "nn2"}).exit_code, 0);

  EXPECT_EQ(HaAdmin({"-failover", "nn1", "nn2"}).out, "Failover from nn1 to nn2 successful\n");
  std::vector<std::string> roles;
  const auto status = nlohmann::json::parse(cluster_->Skep({"cluster", "status", "--json"}).out);
  for (const auto& process : status["processes"]) {
    roles.push_back(process["role"].get<std::string>() + (process.value("active", false) ? " active" : ""));
  }
  EXPECT_THAT(roles, testing::ElementsAre("namenode", "namenode active", "etcd"));

  EXPECT_EQ(HaAdmin({"-transitionToStandby", "nn2", "--forcemanual"}).exit_code, 0);
  EXPECT_EQ(Active(), "namenode");

  ASSERT_OK(cluster_->Kill("namenode-2"));
  EXPECT_THAT(HaAdmin({"-getAllServiceState"}).out, HasSubstr("Failed to connect: namenode-2 is not running"));
  const CommandResult refused = HaAdmin({"-failover", "nn1", "nn2"});
  EXPECT_EQ(refused.exit_code, 255);
  EXPECT_THAT(refused.err, StartsWith("Failover failed: "));
  EXPECT_EQ(StateOf("namenode"), "active");

  EXPECT_THAT(HaAdmin({"-getServiceState", "nn3"}).err, StartsWith("Illegal argument: Unable to determine"));
  EXPECT_EQ(HaAdmin({"-getServiceState"}).exit_code, 255);
  EXPECT_THAT(HaAdmin({"-promote"}).err, HasSubstr("Unknown command"));
  const CommandResult other =
      cluster_->Skep({"haadmin", "-transitionToStandby", "nn1"}, {.environment = {"HADOOP_USER_NAME=guest"}});
  EXPECT_THAT(other.err, HasSubstr("Superuser"));
}

TEST_F(HaCommand, ASoleNamenodeStaysActive) {
  ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.datanodes = 0}));
  EXPECT_EQ(HaAdmin({"-getServiceState", "nn1"}).out, "active\n");
  EXPECT_THAT(HaAdmin({"-transitionToStandby", "nn1"}).err, HasSubstr("HA for namenode is not enabled"));
  EXPECT_ERROR(cluster_->Restart("namenode-2"), Code::kFailedPrecondition, "several namenodes need etcd");
}

}  // namespace
}  // namespace skep::test

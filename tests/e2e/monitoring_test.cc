// What an operator's monitoring sees.

#include <nlohmann/json.hpp>

#include "common/files.h"
#include "common/run_record.h"
#include "common/socket.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string Scrape(const MiniCluster& cluster, std::string_view server, std::string_view path) {
  const std::string url = FindServer(cluster.config(), server).value().value().urls.at("metrics");
  const std::string address = url.substr(url.find("//") + 2);
  const Fd socket = ConnectTcp(address).value();
  EXPECT_OK(WriteAll(socket.get(), Format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", path, address)));
  return ReadToEnd(socket.get()).value();
}

TEST(Monitoring, EachServerGivesMetrics) {
  ASSERT_OK_ASSIGN(const auto cluster, MiniCluster::Start({.datanodes = 2, .workers = 1, .gateway = true}));
  ASSERT_EQ(cluster->Skep({"fs", "-put", "-", "/f"}, {.input = "12345"}).exit_code, 0);
  ASSERT_OK(cluster->Sql("SELECT 1"));
  EXPECT_THAT(Scrape(*cluster, "namenode", "/metrics"),
              AllOf(HasSubstr("# TYPE skep_files gauge\nskep_files 1\n"), HasSubstr("\nskep_file_bytes 5\n"),
                    HasSubstr("skep_datanodes{state=\"live\"} 2\n"), HasSubstr("\nskep_workers 1\n"),
                    HasSubstr("\nskep_active 1\n"), HasSubstr("skep_calls_total{method=\"Complete\"} 1\n")));
  EXPECT_THAT(Scrape(*cluster, "datanode-2", "/metrics"), HasSubstr("\nskep_replicas 1\n"));
  EXPECT_THAT(Scrape(*cluster, "worker-1", "/metrics"),
              HasSubstr("skep_jobs_total{kind=\"sql\",state=\"succeeded\"} 1\n"));
  EXPECT_THAT(Scrape(*cluster, "gateway-1", "/metrics"), HasSubstr("skep_gateway_connections{protocol=\"hdfs\"} 0\n"));
  EXPECT_THAT(Scrape(*cluster, "namenode", "/other"), testing::StartsWith("HTTP/1.1 404"));
  const auto status = nlohmann::json::parse(cluster->Skep({"cluster", "status", "--json"}).out);
  EXPECT_THAT(status["processes"][0]["metrics"].get<std::string>(), testing::EndsWith("/metrics"));
}

TEST(Monitoring, AServerThatLostTheNamenodeIsUnhealthyUntilItReturns) {
  ASSERT_OK_ASSIGN(const auto cluster,
                   MiniCluster::Start({.workers = 1, .config = "[namenode]\nheartbeat = \"50ms\"\n"}));
  const auto says = [&](std::string_view server, std::string_view text) {
    return Eventually([&] { return Scrape(*cluster, server, "/health").contains(text); });
  };
  for (const auto* server : {"namenode", "datanode-1", "worker-1"}) EXPECT_TRUE(says(server, " 200 ")) << server;
  ASSERT_OK(cluster->Kill("namenode"));
  for (const auto* server : {"datanode-1", "worker-1"}) EXPECT_TRUE(says(server, "the namenode does not answer"));
  ASSERT_OK(cluster->Restart("namenode"));
  for (const auto* server : {"datanode-1", "worker-1"}) EXPECT_TRUE(says(server, " 200 ")) << server;
}

TEST(Monitoring, LogsRotate) {
  ASSERT_OK_ASSIGN(const auto cluster, MiniCluster::Start({.config = "[monitoring]\nlog_size = 1024\nold_logs = 2\n"}));
  for (int turn = 0; turn < 40; ++turn) {
    for (const auto* mode : {"enter", "leave"}) ASSERT_EQ(cluster->Skep({"dfsadmin", "-safemode", mode}).exit_code, 0);
  }
  EXPECT_THAT(ListFolder(cluster->home() / "logs").value(),
              testing::UnorderedElementsAre("namenode.log", "namenode.1.log", "namenode.2.log", "datanode-1.log"));
  EXPECT_THAT(cluster->Log("namenode"),
              AllOf(testing::EndsWith("safe mode is off\n"), testing::SizeIs(testing::Le(1024))));
}

}  // namespace
}  // namespace skep::test

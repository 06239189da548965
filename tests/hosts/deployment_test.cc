#include <linux/if_ether.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <future>

#include "common/socket.h"
#include "tests/harness/expect.h"
#include "tests/hosts/guide.h"

namespace skep::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Deployment : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(Hosts::CanBeMade(), "making hosts takes root and iproute2");
    ASSERT_OK_ASSIGN(hosts_, DeployByGuide("[worker-1]\nmin_task_size = 1"));
  }

  // What the script prints, or else why it failed.
  std::string On(const std::string& host, const std::string& script) const {
    const Result<std::string> output = hosts_->Output(host, script);
    return output ? *output : output.error().message;
  }

  // Every packet that passes the host's own network card while `work` runs.
  std::string Traffic(const std::string& host, const std::function<void()>& work) const {
    Fd tap;
    hosts_->Inside(host, [&] { tap.Reset(::socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, htons(ETH_P_ALL))); });
    SetTimeout(tap.get(), std::chrono::milliseconds(100));
    std::string seen;
    std::jthread listener([&](const std::stop_token& stop) {
      for (std::string packet(1 << 16, '\0'); !stop.stop_requested();) {
        seen.append(packet, 0, ReadSome(tap.get(), packet).value_or(0));
      }
    });
    work();
    listener = {};
    return seen;
  }

  std::unique_ptr<Hosts> hosts_;
};

TEST_F(Deployment, TheGuideBringsUpAClusterThatAMachineWithNoServerCanUse) {
  EXPECT_THAT(On("nn2", "skep dfsadmin -report"), HasSubstr("Live datanodes (3)"));
  const std::string states = On("nn1", "skep haadmin -getAllServiceState");
  EXPECT_THAT(states, ContainsRegex("nn[12]:8019 +active"));
  EXPECT_THAT(states, ContainsRegex("nn[12]:8019 +standby"));
  EXPECT_EQ(On("laptop", "skep sql -S -e 'SELECT current_user(), w FROM words'"), "ada\thello\n");

  const std::string traffic = Traffic("dn2", [&] {
    EXPECT_EQ(On("laptop", R"(seq -f '%.0f,in-the-clear' 200000 >rows
                              skep fs -D dfs.blocksize=1m -put rows rows; skep fs -cat rows | cmp - rows
                              skep sql -S -e "CREATE TABLE t (n INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
                                LOAD DATA INPATH 'rows' INTO TABLE t; SET hive.auto.convert.join=false;
                                SELECT count(*), max(b.s) FROM t a JOIN t b ON a.n = b.n")"),
              "200000\tin-the-clear\n");
  });
  EXPECT_GT(traffic.size(), 100'000U);
  EXPECT_FALSE(traffic.contains("in-the-clear"));
  EXPECT_THAT(On("dn1", "skep fsck /user/hive/warehouse/t -files -blocks -locations"),
              ContainsRegex("Live_repl=3 .*dn2:9866"));

  if (std::filesystem::exists("/dev/fuse")) {
    EXPECT_EQ(On("laptop", "mkdir m; skep mount m; echo mounted >m/user/ada/f; umount m; skep fs -cat f"), "mounted\n");
  }
  EXPECT_EQ(On("laptop", "ls ~/.local/share/skep | grep -c -E '^(data|cluster.key)$' || true"), "0\n");

  // A datanode's own host keeps the first replica.
  ASSERT_EQ(On("dn3", "echo x | skep fs -D dfs.replication=1 -put - /lonely"), "");
  ASSERT_EQ(On("laptop", R"(printf '[datanode]\nretry_for = "0s"\n' >>~/.local/share/skep/skep.toml
                            ip route add unreachable )" +
                             hosts_->AddressOf("dn3")),
            "");
  EXPECT_THAT(On("laptop", "skep fs -cat /lonely"), HasSubstr("connect to dn3:9866: No route to host"));

  // A plain request that names another version of the block protocol gets as far as being told so.
  const auto plain_answer = [&] { return On("laptop", "exec 3<>/dev/tcp/dn1/9866; printf abc >&3; cat <&3"); };
  EXPECT_THAT(plain_answer(), HasSubstr("not in the cluster's trusted_networks"));
  ASSERT_EQ(On("dn1", Format(R"(sed -i 's|^trusted_networks.*|trusted_networks = ["{}/32"]|' $SKEP_HOME/skep.toml
                                systemctl restart skep@datanode)",
                             hosts_->AddressOf("laptop"))),
            "");
  EXPECT_THAT(plain_answer(), HasSubstr("of the data transfer protocol is not supported"));

  ASSERT_OK(FollowGuide(*hosts_, "Add a host"));
  EXPECT_EQ(On("admin", "cmp prod/hosts/dn4/ca.crt prod/ca.crt; stat -c %a prod/hosts/dn4/*.key"), "600\n600\n");
}

TEST_F(Deployment, ServersRestartOneAtATimeWithNoFailedRequest) {
  ASSERT_EQ(On("laptop", R"(head -c 3000000 /dev/urandom >random; seq 20000 >numbers
                            skep sql -S -e "CREATE DATABASE d; CREATE TABLE d.n (n INT); CREATE TABLE d.log (total BIGINT);
                                            LOAD DATA LOCAL INPATH 'numbers' INTO TABLE d.n")"),
            "");
  const auto until_told = [&](const std::string& script) {
    return std::async(std::launch::async, [this, script] { return On("laptop", script); });
  };
  auto files =
      until_told(R"(until [[ -e stop ]]; do skep fs -put -f random; skep fs -cat random | cmp - random; done)");
  // One session throughout, which must keep its database and its variable.
  auto queries = until_told(R"(
      { echo 'USE d; SET hivevar:step=2;'; count=0
        until [[ -e stop ]]; do
          echo "INSERT INTO log SELECT sum(n) * \${step} FROM n; !touch done;"
          until [[ -e done || -e stop ]]; do sleep 0.02; done; rm -f done; echo $((++count)) >count
        done; } | skep sql -S
      skep sql -S -e "SELECT count(*) = $(cat count), min(total), max(total) FROM d.log")");
  EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(hosts_->HomeOf("laptop") / "count"); }));
  EXPECT_OK(FollowGuide(*hosts_, "Restart the servers"));
  EXPECT_EQ(On("laptop", "sleep 0.2; touch stop"), "");
  EXPECT_EQ(files.get(), "");
  EXPECT_EQ(queries.get(), "true\t400020000\t400020000\n");
  EXPECT_THAT(On("nn1", "skep fsck /"), HasSubstr("is HEALTHY"));
}

TEST_F(Deployment, AHostThatLostItsDiskRejoinsAndCanTakeOver) {
  // etcd adds no member until the others have been connected for five seconds.
  ASSERT_EQ(On("nn1", "systemctl kill -s KILL skep-etcd skep@namenode skep@gateway; rm -r /var/lib/skep/data; sleep 5"),
            "");
  ASSERT_EQ(On("laptop", "echo meanwhile | skep fs -put - f"), "");
  ASSERT_OK(FollowGuide(*hosts_, "Replace a lost host"));
  ASSERT_TRUE(Eventually([&] { return On("nn1", "skep haadmin -checkHealth nn1").empty(); }));
  ASSERT_EQ(On("nn2", "systemctl kill -s KILL skep-etcd skep@namenode"), "");
  EXPECT_EQ(On("laptop", "skep fs -cat f; skep sql -S -e 'SELECT w FROM words'"), "meanwhile\nhello\n");
}

}  // namespace
}  // namespace skep::test

// Those who should get nothing try each way to ada's private data, on the guide's cluster.

#include "client/file_system.h"
#include "client/streams/replica_client.h"
#include "common/login.h"
#include "common/socket.h"
#include "mrexec/tasks/peers.h"
#include "tests/harness/expect.h"
#include "tests/hosts/guide.h"

namespace skep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kPrivateLine = "the-private-line";

class Strangers : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(Hosts::CanBeMade(), "making hosts takes root and iproute2");
    ASSERT_OK_ASSIGN(hosts_, DeployByGuide("[worker-1]\nmay_run_code = [\"ada\"]"));
    ASSERT_OK(hosts_->Output("laptop", Format(R"(
        skep fs -mkdir private; echo {} | skep fs -put - private/f; skep fs -chmod 700 private; skep fs -chmod 600 private/f
        skep sql -e "CREATE EXTERNAL TABLE private (line STRING) LOCATION '/user/ada/private'")",
                                              kPrivateLine)));
    ASSERT_OK_ASSIGN(config_, Config::FromHome(hosts_->HomeOf("laptop") / ".local/share/skep"));
    hosts_->Inside("laptop", [&] {
      ASSERT_OK_ASSIGN(ada_, FileSystem::Connect(config_));
      ASSERT_OK_ASSIGN(const pb::LocatedFile file, ada_->Locate(*Path::Parse("/user/ada/private/f")));
      block_ = file.blocks(0);
      adas_credentials_ = Login(config_).value().namenode.credentials;
    });
  }

  // `skep` is how they start the program.
  void ExpectNothingFromCommands(const std::string& host, const std::string& skep, std::string_view why) {
    for (const char* arguments :
         {"fs -cat /user/ada/private/f", "fs -cp /user/ada/private/f /tmp/copy", "sql -e 'SELECT * FROM private'",
          "sql -e 'SELECT line, count(*) FROM private GROUP BY line'", "sql -e 'DROP TABLE private'",
          R"(sql -e "CREATE TEMPORARY TABLE t (l STRING); LOAD DATA INPATH '/user/ada/private/f' INTO TABLE t")",
          R"(sql -e "SELECT TRANSFORM (1) USING 'touch /var/lib/skep/ran'")", "token issue mallory --out -"}) {
      SCOPED_TRACE(Format("on {}: {} {}", host, skep, arguments));
      const CommandResult result = hosts_->Run(host, Format("cd /; {} {}", skep, arguments));
      EXPECT_NE(result.exit_code, 0);
      EXPECT_THAT(result.err, testing::ContainsRegex(why));
      EXPECT_THAT(result.out + result.err, Not(HasSubstr(kPrivateLine)));
    }
  }

  // With a genuine block token, which ada was given.
  Result<std::string> ReadBlock(DatanodePool& pool) {
    std::string bytes(block_.block().length(), '\0');
    Result<void> read;
    hosts_->Inside("laptop", [&] { read = ReplicaClient(pool, block_, block_.locations(0)).Read(0, bytes); });
    return read.transform([&] { return bytes; });
  }

  Result<std::string> ReadBlock(const Credentials& credentials) {
    DatanodePool pool(config_, credentials);
    return ReadBlock(pool);
  }

  Result<pb::FetchShuffleReply> FetchShuffle(const Credentials& credentials) {
    rpc::Channel worker([&] { return rpc::Endpoint{"dn1:9868", credentials}; });
    Result<pb::FetchShuffleReply> reply;
    hosts_->Inside("laptop", [&] { reply = worker.Call(mrexec::kFetchShuffle, {}); });
    return reply;
  }

  // What a server answers to these bytes, sent without TLS.
  std::string PlainAnswer(const std::string& address, std::string_view bytes) {
    std::string answer(1000, '\0');
    hosts_->Inside("laptop", [&] {
      ASSERT_OK_ASSIGN(const Fd socket, ConnectTcp(address));
      ASSERT_OK(WriteAll(socket.get(), bytes));
      answer.resize(ReadSome(socket.get(), answer).value_or(0));
    });
    return answer;
  }

  void AnotherLocalUser() {
    const std::string mallory = "setpriv --reuid=mallory --regid=mallory --clear-groups";
    for (const char* host : {"nn1", "dn1"}) {
      ASSERT_OK(hosts_->Output(host, "useradd --user-group mallory"));
      EXPECT_EQ(hosts_
                    ->Run(host, Format("{} grep -rl -e {} -e 'PRIVATE KEY' -e '^key = ' /var/lib/skep", mallory,
                                       kPrivateLine))
                    .out,
                "");
    }
    // Beside a namenode the kernel vouches for them, and they get what permissions give them.
    EXPECT_EQ(hosts_->Run("nn1", "cd /; " + mallory + " skep sql -S -e 'SELECT current_user()'").out, "mallory\n");
    ExpectNothingFromCommands("nn1", mallory + " skep", "denied|may not|must own");
    ExpectNothingFromCommands("dn1", mallory + " skep", "needs a token");
  }

  void AClientWithNoToken() {
    ASSERT_OK(hosts_->Output("laptop", "cp -r .local/share/skep bare; rm bare/token"));
    ExpectNothingFromCommands("laptop", "SKEP_HOME=~/bare skep", "needs a token");
    Credentials none = adas_credentials_;
    none.token.clear();
    EXPECT_ERROR(ReadBlock(none), Code::kPermissionDenied, "not issued by this cluster");
    EXPECT_ERROR(FetchShuffle(none), Code::kUnauthenticated, "not issued by this cluster");
    EXPECT_THAT(PlainAnswer("dn1:9866", std::string("\0\x1c\x51", 3)), HasSubstr("trusted_networks"));
    EXPECT_THAT(PlainAnswer("nn1:8019", std::string("\0\0\0\0\2\0\0\0\x08\x01", 10)), HasSubstr("needs TLS"));
    EXPECT_THAT(FromWebHdfs("https", ""), HasSubstr("Exception"));
    EXPECT_THAT(FromWebHdfs("http"), Not(HasSubstr(kPrivateLine)));
  }

  // By default with ada's token.
  std::string FromWebHdfs(const std::string& scheme, const std::string& header = "Bearer $(cat token)") {
    return hosts_
        ->Run("laptop", Format(R"(cd .local/share/skep; echo "Authorization: {}" |
                                  curl -sL --noproxy '*' --cacert ca.crt -H @- \
                                    '{}://nn1:9870/webhdfs/v1/user/ada/private/f?op=OPEN&user.name=ada')",
                               header, scheme))
        .out;
  }

  void ARevokedToken() {
    ASSERT_EQ(FromWebHdfs("https"), Format("{}\n", kPrivateLine));
    ASSERT_EQ(ReadBlock(ada_->datanodes()), Format("{}\n", kPrivateLine));
    ASSERT_EQ(hosts_->Output("laptop", R"(skep sql -S -e "SELECT TRANSFORM (1) USING 'echo ran' AS x")"), "ran\n");
    EXPECT_ERROR(FetchShuffle(adas_credentials_), Code::kPermissionDenied, "only the cluster's servers");

    ASSERT_OK(hosts_->Output("dn2", "skep token revoke --user ada"));
    // These two connections were open before.
    hosts_->Inside("laptop", [&] { EXPECT_ERROR(ada_->Stat(Path()), Code::kUnauthenticated, "is revoked"); });
    EXPECT_TRUE(Eventually([&] { return !!Failed(ReadBlock(ada_->datanodes()), Code::kPermissionDenied, "revoked"); }));
    EXPECT_ERROR(ReadBlock(adas_credentials_), Code::kPermissionDenied, "is revoked");
    EXPECT_TRUE(
        Eventually([&] { return !!Failed(FetchShuffle(adas_credentials_), Code::kUnauthenticated, "revoked"); }));
    ExpectNothingFromCommands("laptop", "skep", "is revoked");
    EXPECT_TRUE(Eventually([&] { return FromWebHdfs("https").contains("is revoked"); }));

    ASSERT_OK(hosts_->Output("nn1", "systemctl restart skep@namenode"));
    ASSERT_OK(hosts_->Output("nn2", "systemctl restart skep@namenode"));
    EXPECT_THAT(hosts_->Run("laptop", "skep fs -ls /").err, HasSubstr("is revoked"));
  }

  std::unique_ptr<Hosts> hosts_;
  Config config_;
  std::unique_ptr<FileSystem> ada_;
  Credentials adas_credentials_;
  pb::LocatedBlock block_;
};

// One cluster serves all three, since it takes seconds to make.
TEST_F(Strangers, ReadNoPrivateFileBlockTableOrShuffleAndRunNoCode) {
  AnotherLocalUser();
  AClientWithNoToken();
  ARevokedToken();
  EXPECT_EQ(hosts_->Output("nn1", "skep sql -S -e 'SELECT * FROM private'"), Format("{}\n", kPrivateLine));
  for (const std::string& host : hosts_->names()) {
    EXPECT_OK(hosts_->Output(host, "test ! -e /var/lib/skep/ran"));
    EXPECT_THAT(hosts_->Log(host), Not(HasSubstr("skep1.")));
  }
}

}  // namespace
}  // namespace skep::test

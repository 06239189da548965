#include "common/connection_quota.h"
#include "common/socket.h"
#include "tests/harness/expect.h"
#include "tests/hosts/hosts.h"

namespace skep::test {
namespace {

class Network : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(Hosts::CanBeMade(), "making hosts takes root and iproute2");
    ASSERT_OK_ASSIGN(hosts_, Hosts::Create({"server", "greedy", "modest"}));
    hosts_->Inside("server", [&] { listener_ = ListenTcp(7000, "0.0.0.0").value().fd; });
  }

  // Returns the server's end.
  Result<Fd> ConnectFrom(const std::string& host, std::chrono::milliseconds timeout = std::chrono::seconds(60)) {
    Result<Fd> client;
    hosts_->Inside(host, [&] { client = ConnectTcp("server:7000", timeout); });
    TRY_ASSIGN(clients_.emplace_back(), std::move(client));
    return Accept(listener_.get());
  }

  std::unique_ptr<Hosts> hosts_;
  Fd listener_;
  std::vector<Fd> clients_;
};

TEST_F(Network, OneMachineGetsOnlyItsShareOfConnections) {
  ConnectionQuota quota(2);
  const auto admit = [&](const std::string& host) { return quota.Admit(ConnectFrom(host).value().get()); };
  std::array places = {admit("greedy"), admit("greedy")};
  EXPECT_THAT(places, testing::Each(testing::NotNull()));
  EXPECT_EQ(admit("greedy"), nullptr);
  EXPECT_NE(admit("modest"), nullptr);
  places[0].reset();
  EXPECT_NE(admit("greedy"), nullptr);
}

TEST_F(Network, AHostThatIsCutOffReachesNobodyUntilItIsBack) {
  ASSERT_OK(hosts_->CutOff("greedy"));
  EXPECT_ERROR(ConnectFrom("greedy", std::chrono::milliseconds(200)), Code::kUnavailable, "connect to server:7000");
  EXPECT_FALSE(IsWithinMachine(ConnectFrom("modest").value().get()));
  EXPECT_TRUE(IsWithinMachine(ConnectFrom("server").value().get()));
  ASSERT_OK(hosts_->Reconnect("greedy"));
  EXPECT_OK(ConnectFrom("greedy"));
}

}  // namespace
}  // namespace skep::test

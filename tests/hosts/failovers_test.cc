// Failovers on the deployment guide's hosts. SKEP_FAILOVERS=100 makes it a soak, and SKEP_SEED varies it.

#include <random>

#include "common/text.h"
#include "tests/harness/checked_load.h"
#include "tests/harness/expect.h"
#include "tests/hosts/guide.h"

namespace skep::test {
namespace {

enum class Blow { kKill, kStop, kPartition };
constexpr auto kBlowNames = std::to_array<std::string_view>({"SIGKILL", "SIGSTOP", "partition"});

int64_t NumberFromEnvironment(const char* name, int64_t usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : ParseInt(text).value_or(usual);
}

// For people: the test itself never judges time.
void ReportPauses(std::string_view kind, std::vector<double> seconds) {
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  std::puts(Format("{}: {} failovers, writes resumed after {:.2f} s (median), {:.2f} s at most", kind, seconds.size(),
                   seconds[seconds.size() / 2], seconds.back())
                .c_str());
}

class ManyFailovers : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(Hosts::CanBeMade(), "making hosts takes root and iproute2");
    ASSERT_OK_ASSIGN(hosts_, DeployByGuide());
  }

  // For a thread that is inside the host.
  CheckedLoad::Connector ConnectorOn(const std::string& host) const {
    const std::filesystem::path home = host == "laptop" ? hosts_->HomeOf(host) / ".local/share/skep" : "/var/lib/skep";
    return [home] { return FileSystem::Connect(Config::FromHome(home).value()).value(); };
  }

  // Waits until the other is a standby.
  std::string ActiveHost() const {
    std::string states;
    EXPECT_TRUE(Eventually([&] {
      states = hosts_->Run("dn3", "skep haadmin -getAllServiceState").out;
      return states.contains("active") && states.contains("standby");
    })) << states;
    return states.find("active") < states.find("standby") ? "nn1" : "nn2";
  }

  Result<void> Namenode(const std::string& host, std::string_view verb) const {
    TRY(hosts_->Output(host, Format("systemctl {} skep@namenode", verb)));
    return {};
  }
  Result<void> Strike(Blow blow, const std::string& host) const {
    if (blow == Blow::kPartition) return hosts_->CutOff(host);
    return Namenode(host, blow == Blow::kKill ? "kill -s KILL" : "kill -s STOP");
  }
  Result<void> Heal(Blow blow, const std::string& host) const {
    if (blow == Blow::kPartition) return hosts_->Reconnect(host);
    return Namenode(host, blow == Blow::kKill ? "start" : "kill -s CONT");
  }

  std::unique_ptr<Hosts> hosts_;
};

TEST_F(ManyFailovers, EveryAcknowledgedChangeIsThereOnceAndNoReadIsStale) {
  ASSERT_OK(hosts_->Output("nn1", "skep fs -mkdir /load; skep fs -chown ada /load"));
  std::optional<CheckedLoad> load;
  hosts_->Inside("laptop", [&] { load.emplace(ConnectorOn("laptop")); });
  // These still reach a namenode that is cut off from everything else.
  for (const std::string host : {"nn1", "nn2"}) hosts_->Inside(host, [&] { load->AddReader(ConnectorOn(host)); });

  std::mt19937_64 random(NumberFromEnvironment("SKEP_SEED", 1));
  std::array blows = {Blow::kKill, Blow::kStop, Blow::kPartition};
  std::array<std::vector<double>, 3> pauses;
  const int64_t rounds = NumberFromEnvironment("SKEP_FAILOVERS", 3);
  for (int64_t round = 0; round < rounds && !HasFailure(); ++round) {
    if (round % 3 == 0) std::ranges::shuffle(blows, random);
    const Blow blow = blows[round % 3];
    const std::string victim = ActiveHost();
    SCOPED_TRACE(Format("round {}: {} of {}", round, kBlowNames[std::to_underlying(blow)], victim));
    load->AwaitProgress();
    ASSERT_OK(Strike(blow, victim));
    const auto struck = std::chrono::steady_clock::now();
    load->AwaitProgress();
    pauses[std::to_underlying(blow)].push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - struck).count());
    ASSERT_OK(Heal(blow, victim));
  }

  hosts_->Inside("laptop", [&] { load->Finish(*ConnectorOn("laptop")()); });
  EXPECT_THAT(hosts_->Run("dn3", "skep fsck /").out, testing::HasSubstr("is HEALTHY"));
  for (size_t kind = 0; kind < pauses.size(); ++kind) ReportPauses(kBlowNames[kind], pauses[kind]);
  ReportPauses(Format("all, with {} changes", load->changes()), std::ranges::to<std::vector>(std::views::join(pauses)));
}

}  // namespace
}  // namespace skep::test

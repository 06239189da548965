#include "tests/harness/mini_cluster.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/files.h"
#include "common/process.h"
#include "shell/cluster/local_cluster.h"
#include "tests/harness/expect.h"

namespace skep::test {

Result<std::unique_ptr<MiniCluster>> MiniCluster::Prepare(const ClusterOptions& options) {
  TRY(SetUpProcess());
  auto cluster = std::make_unique<MiniCluster>(options);
  TRY_ASSIGN(cluster->config_, Config::FromFile(cluster->scratch_.Write("home/skep.toml", options.config)));
  return cluster;
}

Result<std::unique_ptr<MiniCluster>> MiniCluster::Start(const ClusterOptions& options) {
  TRY_ASSIGN(std::unique_ptr<MiniCluster> cluster, Prepare(options));
  TRY(cluster->StartAll());
  return cluster;
}

MiniCluster::~MiniCluster() {
  EXPECT_OK(KillAll());
  if (!testing::Test::HasFailure()) return;
  constexpr size_t kTailBytes = 1500;
  for (const std::filesystem::path file : ListFolder(home() / "logs").value_or({})) {
    const std::string log = Log(file.stem().native());
    std::fprintf(stderr, "--- %s\n%s", file.c_str(), log.c_str() + (log.size() - std::min(log.size(), kTailBytes)));
  }
}

std::string MiniCluster::Log(std::string_view server) const {
  return ReadFile(LocalCluster(config_).LogOf(server)).value_or("");
}

std::string MiniCluster::GatewayAddress(const std::string& protocol) const {
  const std::string url = GatewayUrls(config_).value().at(protocol);
  return url.substr(url.find("//") + 2);
}

bool MiniCluster::IsRunning(std::string_view server) const { return FindServer(config_, server).value().has_value(); }

Result<void> MiniCluster::Kill(std::string_view server) {
  TRY_ASSIGN(const std::optional<RunningServer> running, FindServer(config_, server));
  if (!running) return {};
  ::kill(running->pid, SIGKILL);
  // A server that a command started is not our child.
  ::waitpid(running->pid, nullptr, 0);
  if (!Eventually([&] { return !IsRunning(server); })) return Fail(Code::kTimedOut, "{} survives SIGKILL", server);
  return {};
}

Result<void> MiniCluster::KillAll() {
  TRY_ASSIGN(const std::vector<RunningServer> servers, ListServers(config_));
  for (const RunningServer& server : servers) TRY(Kill(server.name));
  return {};
}

Result<void> MiniCluster::Signal(std::string_view server, int signal) {
  TRY_ASSIGN(const std::optional<RunningServer> running, FindServer(config_, server));
  if (!running) return Fail(Code::kNotFound, "{} is not running", server);
  if (::kill(running->pid, signal) != 0) return FailErrno("signal {}", server);
  return {};
}

Result<void> MiniCluster::Restart(std::string_view server, std::string_view faults) {
  TRY(Kill(server));
  std::vector<std::string> environment = ServerEnvironment();
  if (!faults.empty()) environment.insert(environment.begin(), Format("SKEP_FAULTS={}", faults));
  return LocalCluster(config_, environment).StartServers(std::vector{std::string(server)});
}

Result<void> MiniCluster::StartAll() {
  TRY(LocalCluster(config_, ServerEnvironment(), options_.gateway)
          .Start({options_.datanodes, options_.workers, options_.namenodes}));
  return {};
}

Result<void> MiniCluster::Stop() { return LocalCluster(config_).Stop(); }

std::vector<std::string> MiniCluster::Environment() const {
  return {"SKEP_HOME=" + home().native(), Format("SKEP_STOP_WITH_PID={}", ::getpid())};
}

std::vector<std::string> MiniCluster::ServerEnvironment() const {
  std::vector<std::string> environment = options_.environment;
  environment.push_back(Format("SKEP_STOP_WITH_PID={}", ::getpid()));
  return environment;
}

CommandResult MiniCluster::Skep(std::vector<std::string> arguments, CommandOptions options) const {
  arguments.insert(arguments.begin(), SkepProgram());
  options.environment.append_range(Environment());
  options.folder = scratch_.path() / options.folder;
  return RunCommand(arguments, options);
}

Result<std::string> MiniCluster::Sql(std::string_view script) const {
  CommandResult result = Skep({"sql", "-S"}, {.input = std::string(script)});
  if (result.exit_code != 0) return Fail(Code::kFailedPrecondition, "exit code {}: {}", result.exit_code, result.err);
  return std::move(result.out);
}

}  // namespace skep::test

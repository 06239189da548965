#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/config.h"
#include "common/identity.h"
#include "common/result.h"
#include "tests/harness/command.h"
#include "tests/harness/paths.h"

namespace skep::test {

struct ClusterOptions {
  int datanodes = 1;
  int workers = 0;
  std::string config;                    // The text of skep.toml.
  std::vector<std::string> environment;  // NAME=value, for every server.
  bool gateway = false;
  int namenodes = 1;  // More bring etcd, and are named namenode-2 and so on.
};

// Real servers in a scratch home, named namenode, datanode-1, worker-1 and so on. They are killed when this is
// destroyed or the test process dies. If the test has failed by then, the ends of their logs are printed.
class MiniCluster {
 public:
  static Result<std::unique_ptr<MiniCluster>> Start(const ClusterOptions& options = {});
  // The home alone, with no server started.
  static Result<std::unique_ptr<MiniCluster>> Prepare(const ClusterOptions& options);
  explicit MiniCluster(ClusterOptions options) : options_(std::move(options)) {}
  ~MiniCluster();

  // Connect with FileSystem::Connect(config()).
  const Config& config() const { return config_; }
  std::filesystem::path home() const { return scratch_.path() / "home"; }
  std::filesystem::path DataDir(std::string_view server) const { return home() / "data" / server; }
  std::string Log(std::string_view server) const;
  // The host:port of one of the gateway's protocols: hdfs, webhdfs, metastore, hive2 or console.
  std::string GatewayAddress(const std::string& protocol) const;
  // For acting as any identity, the way servers do.
  Secret secret() const { return Secret::Load(config_.key_file()).value(); }
  // For the test's own local files. Commands run in it.
  const TempDir& scratch() const { return scratch_; }

  bool IsRunning(std::string_view server) const;
  // SIGKILL; returns once the process is gone. Does nothing if it already is.
  Result<void> Kill(std::string_view server);
  Result<void> KillAll();
  Result<void> Signal(std::string_view server, int signal);
  // Kills it if it runs, and starts it. `faults` is as for ArmFaults in common/fault.h.
  Result<void> Restart(std::string_view server, std::string_view faults = {});
  // Starts every server that is down.
  Result<void> StartAll();
  // Stops every server as an operator would.
  Result<void> Stop();

  // What a command needs in its environment to use this cluster.
  std::vector<std::string> Environment() const;
  // Runs `skep ARGUMENTS`. Like any command, it starts the whole cluster if the namenode is down.
  CommandResult Skep(std::vector<std::string> arguments, CommandOptions options = {}) const;
  // What `skep sql -S` prints for a script, or its stderr as the error.
  Result<std::string> Sql(std::string_view script) const;

 private:
  std::vector<std::string> ServerEnvironment() const;

  const ClusterOptions options_;
  const TempDir scratch_;
  Config config_;
};

}  // namespace skep::test

#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/config.h"
#include "common/result.h"
#include "common/run_record.h"

namespace skep {

struct ClusterSize {
  int datanodes = 1;
  int workers = 1;
};

// The servers of one home on this machine, each a skepd process that outlives its starter.
// They are named namenode, datanode-N, worker-N and gateway-1, with data in data/NAME and logs in logs/NAME.log.
class LocalCluster {
 public:
  static constexpr int kMaxServersOfARole = 64;

  // `environment` is given to the servers, as NAME=value.
  explicit LocalCluster(Config config, std::vector<std::string> environment = {}, bool with_gateway = true)
      : config_(std::move(config)), environment_(std::move(environment)), with_gateway_(with_gateway) {}

  // Starts whichever servers are down, and returns when all serve. A count that is not given stays as it was.
  // Refuses fewer datanodes than there are, since they hold data.
  Result<ClusterSize> Start(std::optional<int> datanodes = {}, std::optional<int> workers = {}) const;
  // Returns when all have exited.
  Result<void> Stop() const;

  // Starts the cluster if its namenode is down, unless another user owns the home or its servers are run by hand.
  // Waits for a start that another process has begun. Returns the size if this call started it.
  Result<std::optional<ClusterSize>> StartIfDown() const;

  // Starts those of the named servers that are down, side by side.
  Result<void> StartServers(std::span<const std::string> names) const;

  std::filesystem::path LogOf(std::string_view name) const;

 private:
  struct Launch;

  std::filesystem::path SizeFile() const { return config_.home() / "data" / "LOCAL_CLUSTER"; }
  Result<Fd> Lock() const;
  Result<std::optional<ClusterSize>> ReadSize() const;
  Result<ClusterSize> StartLocked(std::optional<int> datanodes, std::optional<int> workers) const;
  Result<Launch> LaunchServer(const std::string& name) const;
  Result<void> AwaitReady(const Launch& launch) const;
  Result<void> StopServers(const std::function<bool(const RunningServer&)>& chosen) const;

  Config config_;
  std::vector<std::string> environment_;
  bool with_gateway_;
};

}  // namespace skep

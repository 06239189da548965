#include "shell/cluster/cluster_command.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "common/cluster_settings.h"
#include "common/options.h"
#include "common/text.h"
#include "shell/cluster/client_config.h"
#include "shell/cluster/init.h"
#include "shell/cluster/local_cluster.h"
#include "shell/cluster/namenode_status.h"

namespace skep {
namespace {

constexpr std::string_view kUsage =
    R"(Usage: skep cluster start [--datanodes N] [--workers N] [--namenodes N]
                                                          starts the servers that are down
       skep cluster stop
       skep cluster status [--json]
       skep cluster client-config DIR                     writes core-site.xml and hive-site.xml
       skep cluster init FOLDER ...                       for several machines; see its --help

The cluster lives in $SKEP_HOME (default ~/.local/share/skep), and keeps its size from one start to the next.

Example: skep cluster start --datanodes 3
)";

std::string Describe(ClusterSize size, const Config& config) {
  return Format("{}{} datanode{} and {} worker{} in {}",
                size.namenodes == 1 ? "" : Format("{} namenodes, ", size.namenodes), size.datanodes,
                size.datanodes == 1 ? "" : "s", size.workers, size.workers == 1 ? "" : "s", config.home().native());
}

Result<void> Start(std::span<const std::string> arguments, const Config& config) {
  TRY_ASSIGN(const std::vector<Option> options, ParseOptions(arguments, {{"datanodes"}, {"workers"}, {"namenodes"}}));
  SizeChange change;
  for (const auto& [name, value] : options) {
    const int least = name == "workers" ? 0 : 1;
    const int64_t count = ParseInt(value).value_or(-1);
    if (count < least || count > LocalCluster::kMaxServersOfARole) {
      return Fail(Code::kInvalidArgument, "--{} must be a number from {} to {}, not '{}'", name, least,
                  LocalCluster::kMaxServersOfARole, value);
    }
    if (name == "datanodes") change.datanodes = count;
    if (name == "workers") change.workers = count;
    if (name == "namenodes") change.namenodes = count;
  }
  TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(config));
  if (!cluster.namenodes.empty()) {
    return Fail(Code::kFailedPrecondition, "{} is of a cluster of many hosts, whose servers systemd or skepd starts",
                config.file().native());
  }
  TRY_ASSIGN(const ClusterSize size, LocalCluster(config).Start(change));
  return WriteAll(STDOUT_FILENO, Format("The cluster is running: {}\n", Describe(size, config)));
}

bool IsActiveNamenode(const RunningServer& server, const Config& config) {
  if (server.role() != "namenode") return false;
  const Result<pb::HaStatus> status = AskHaStatus(config, server.address);
  return status && status->state() == pb::HaStatus::ACTIVE;
}

std::string StatusJson(const std::vector<RunningServer>& servers, const Urls& urls, const Config& config) {
  using Json = nlohmann::ordered_json;
  Json status = {{"processes", Json::array()}, {"urls", urls}};
  for (const RunningServer& server : servers) {
    Json process = {
        {"role", server.role()}, {"pid", server.pid}, {"address", server.address}, {"dir", server.dir.native()}};
    if (server.role() == "namenode") process["active"] = IsActiveNamenode(server, config);
    if (server.urls.contains("metrics")) process["metrics"] = server.urls.at("metrics") + "/metrics";
    status["processes"].push_back(std::move(process));
  }
  return status.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string StatusTable(const std::vector<RunningServer>& servers, const Urls& urls, const Config& config) {
  if (servers.empty()) return Format("No servers are running in {}\n", config.home().native());
  constexpr const char* kRow = "{:<12} {:<8} {:<16} {}\n";
  std::string table = Format(kRow, "SERVER", "PID", "ADDRESS", "FOLDER");
  const bool has_standbys = std::ranges::count(servers, "namenode", &RunningServer::role) > 1;
  for (const RunningServer& server : servers) {
    const bool marked = has_standbys && IsActiveNamenode(server, config);
    table += Format(kRow, server.name + (marked ? " *" : ""), server.pid, server.address, server.dir.native());
  }
  if (has_standbys) table += "* is the active namenode\n";
  if (!urls.empty()) table += '\n';
  for (const auto& [protocol, url] : urls) table += Format("{:<12} {}\n", protocol, url);
  return table;
}

Result<void> Status(std::span<const std::string> arguments, const Config& config) {
  TRY_ASSIGN(const std::vector<Option> json, ParseOptions(arguments, {{.name = "json", .takes_value = false}}));
  TRY_ASSIGN(std::vector<RunningServer> servers, ListServers(config));
  std::ranges::sort(servers, {}, [](const RunningServer& server) {
    return std::pair<bool, std::string_view>(server.role() != "namenode", server.name);
  });
  TRY_ASSIGN(const Urls urls, GatewayUrls(config));
  return WriteAll(STDOUT_FILENO, json.empty() ? StatusTable(servers, urls, config) : StatusJson(servers, urls, config));
}

}  // namespace

Result<void> RunClusterCommand(std::span<const std::string> arguments, const Config& config) {
  const std::string verb = arguments.empty() ? "" : arguments.front();
  if (verb == "init") return RunClusterInit(arguments.subspan(1));
  if (std::ranges::contains(arguments, "--help")) return WriteAll(STDOUT_FILENO, kUsage);
  if (verb == "start") return Start(arguments.subspan(1), config);
  if (verb == "status") return Status(arguments.subspan(1), config);
  if (verb == "client-config" && arguments.size() == 2) {
    TRY(StartClusterIfDown(config));
    return WriteClientConfig(config, arguments[1]);
  }
  if (verb != "stop") return Fail(Code::kInvalidArgument, "expected one of these commands\n{}", Trim(kUsage));
  TRY(ParseOptions(arguments.subspan(1), {}));
  return LocalCluster(config).Stop();
}

Result<void> StartClusterIfDown(const Config& config) {
  TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(config));
  if (!cluster.namenodes.empty()) return {};
  TRY_ASSIGN(const std::optional<ClusterSize> started, LocalCluster(config).StartIfDown());
  if (!started) return {};
  return WriteAll(STDERR_FILENO,
                  Format("Started a local cluster of {}; `skep cluster stop` ends it.\n", Describe(*started, config)));
}

}  // namespace skep

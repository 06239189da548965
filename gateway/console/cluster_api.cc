#include "common/cluster_settings.h"
#include "common/ha_methods.h"
#include "common/run_record.h"
#include "common/text.h"
#include "gateway/console/api.h"
#include "gateway/console/traffic_log.h"
#include "warehouse/catalog/table.h"

namespace skep::gateway::console {
namespace {

Json DatanodeJson(const pb::DatanodeReport& node) {
  const bool retiring = node.duty() != pb::DatanodeReport::IN_SERVICE && node.liveness() == pb::DatanodeReport::LIVE;
  return {{"address", Format("{}:{}", node.datanode().host(), node.datanode().port())},
          {"rack", node.datanode().rack()},
          {"state", ToLower(retiring ? pb::DatanodeReport::Duty_Name(node.duty())
                                     : pb::DatanodeReport::Liveness_Name(node.liveness()))},
          {"capacity", node.stats().capacity()},
          {"used", node.stats().used()},
          {"remaining", node.stats().remaining()},
          {"replicas", node.stats().replicas()},
          {"failedDisks", node.stats().failed_disks()},
          {"lastContact", node.last_contact() / 1'000'000}};
}

Result<Json> NamenodesJson(const Gate& gate) {
  TRY_ASSIGN(ClusterSettings cluster, ClusterSettings::Read(gate.config()));
  if (cluster.namenodes.empty()) {
    TRY_ASSIGN(const std::vector<RunningServer> servers, ListServers(gate.config()));
    for (const RunningServer& server : servers) {
      if (server.role() == "namenode") cluster.namenodes.push_back(server.address);
    }
  }
  Json namenodes = Json::array();
  for (const std::string& address : cluster.namenodes) {
    rpc::Channel channel(rpc::FixedResolver(address, gate.secret(), Identity::Service()),
                         {.retry_for = {}, .timeout = std::chrono::seconds(2)});
    const Result<pb::HaStatus> status = channel.Call(nn::kHaStatus, pb::Empty());
    namenodes.push_back(
        {{"address", address}, {"state", status ? ToLower(pb::HaStatus::State_Name(status->state())) : "unreachable"}});
  }
  return namenodes;
}

}  // namespace

Result<Response> ShowCluster(const Call& call) {
  TRY_ASSIGN(const int64_t span_ms, call.request.Number("span", 0));
  TRY_ASSIGN(const pb::ClusterReport report, call.files.Report(/*count_blocks=*/true));
  TRY_ASSIGN(const std::vector<pb::WorkerInfo> workers, call.files.ListWorkers());
  TRY_ASSIGN(const Json namenodes, NamenodesJson(call.gate));
  Json cluster = {{"safeMode", report.safe_mode()},
                  {"capacity", report.totals().capacity()},
                  {"used", report.totals().used()},
                  {"remaining", report.totals().remaining()},
                  {"replicas", report.totals().replicas()},
                  {"missing", report.missing_blocks()},
                  {"underReplicated", report.under_replicated_blocks()},
                  {"corrupt", report.blocks_with_corrupt_replicas()},
                  {"namenodes", namenodes},
                  {"urls", call.gate.urls()},
                  {"datanodes", Json::array()},
                  {"workers", Json::array()},
                  {"traffic", Json::array()}};
  for (const pb::DatanodeReport& node : report.datanodes()) cluster["datanodes"].push_back(DatanodeJson(node));
  for (const pb::WorkerInfo& worker : workers) {
    cluster["workers"].push_back({{"address", worker.address()}, {"slots", worker.slots()}});
  }
  for (const TrafficLog::Sample& sample : call.traffic.Since(warehouse::NowNanos() / 1'000'000 - span_ms)) {
    cluster["traffic"].push_back({{"time", sample.unix_ms}, {"read", sample.read}, {"written", sample.written}});
  }
  return JsonResponse(cluster);
}

}  // namespace skep::gateway::console

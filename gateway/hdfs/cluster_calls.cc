// Defaults, capacity, datanodes and safe mode, and what clients ask about features that Skep does without.
#include "common/hadoop/attributes.h"
#include "common/transfer/checksum.h"
#include "common/transfer/packet.h"
#include "gateway/hdfs/calls.h"
#include "gateway/hdfs/describe.h"

namespace skep::gateway::hdfs {
namespace {

Result<hadoop::DefaultsReply> GetServerDefaults(const Caller& caller, const hadoop::Nothing& /*request*/) {
  TRY_ASSIGN(const pb::ClusterReport report, caller.files.Report());
  hadoop::DefaultsReply reply;
  hadoop::DefaultsReply::Defaults& defaults = *reply.mutable_defaults();
  defaults.set_block_size(report.default_block_size());
  defaults.set_replication(report.default_replication());
  defaults.set_chunk_bytes(transfer::kHadoopChunkBytes);
  defaults.set_checksum_type(transfer::kCrc32cType);
  defaults.set_packet_bytes(transfer::kPacketBytes);
  defaults.set_buffer_bytes(4096);
  return reply;
}

Result<hadoop::StatsReply> GetFsStats(const Caller& caller, const hadoop::Nothing& /*request*/) {
  TRY_ASSIGN(const pb::ClusterReport report, caller.files.Report(/*count_blocks=*/true));
  hadoop::StatsReply reply;
  reply.set_capacity(report.totals().capacity());
  reply.set_used(report.totals().used());
  reply.set_remaining(report.totals().remaining());
  reply.set_under_replicated_blocks(report.under_replicated_blocks());
  reply.set_corrupt_blocks(report.blocks_with_corrupt_replicas());
  reply.set_missing_blocks(report.missing_blocks());
  reply.set_pending_deletions(report.pending_deletions());
  return reply;
}

bool IsOfKind(const pb::DatanodeReport& datanode, uint64_t kind) {
  enum Kind { kAll = 1, kLive, kDead, kDecommissioning };
  const bool dead = datanode.liveness() == pb::DatanodeReport::DEAD;
  return kind == kAll || kind == (dead ? kDead : kLive) ||
         (kind == kDecommissioning && datanode.duty() == pb::DatanodeReport::DECOMMISSIONING);
}

Result<hadoop::DatanodesReply> GetDatanodeReport(const Caller& caller, const hadoop::NumberMessage& request) {
  TRY_ASSIGN(const pb::ClusterReport report, caller.files.Report());
  hadoop::DatanodesReply reply;
  for (const pb::DatanodeReport& datanode : report.datanodes()) {
    if (!IsOfKind(datanode, request.number())) continue;
    hadoop::Datanode& described = *reply.add_datanodes();
    Describe(datanode.datanode(), described);
    described.set_capacity(datanode.stats().capacity());
    described.set_used(datanode.stats().used());
    described.set_pool_used(datanode.stats().used());
    described.set_remaining(datanode.stats().remaining());
    described.set_replicas(datanode.stats().replicas());
    described.set_last_contact(hadoop::ToMillis(datanode.last_contact()));
    described.set_duty(datanode.duty());
  }
  return reply;
}

Result<hadoop::BoolReply> SetSafeMode(const Caller& caller, const hadoop::NumberMessage& request) {
  enum Action { kLeave = 1, kEnter, kGet, kForceExit };
  if (request.number() < kLeave || request.number() > kForceExit) {
    return Fail(Code::kInvalidArgument, "unknown safe mode action {}", request.number());
  }
  if (request.number() != kGet) {
    pb::SafeModeRequest change;
    change.set_on(request.number() == kEnter);
    TRY(caller.files.Call(nn::kSetSafeMode, change));
  }
  TRY_ASSIGN(const pb::ClusterReport report, caller.files.Report());
  return BoolOf(report.safe_mode());
}

// Every replica is on a disk, which HDFS calls HOT.
Result<hadoop::StoragePolicyReply> GetStoragePolicy(const Caller& /*caller*/, const hadoop::Nothing& /*request*/) {
  constexpr uint32_t kHot = 7;
  constexpr uint32_t kDisk = 1;
  hadoop::StoragePolicyReply reply;
  reply.mutable_policy()->set_id(kHot);
  reply.mutable_policy()->set_name("HOT");
  reply.mutable_policy()->mutable_media()->add_types(kDisk);
  return reply;
}

Result<hadoop::EncryptionZonesReply> ListEncryptionZones(const Caller& /*caller*/, const hadoop::Nothing& /*request*/) {
  hadoop::EncryptionZonesReply reply;
  reply.set_more(false);
  return reply;
}

Result<hadoop::PathRequest> GetEnclosingRoot(const Caller& /*caller*/, const hadoop::Nothing& /*request*/) {
  hadoop::PathRequest reply;
  reply.set_path("/");
  return reply;
}

// Any gateway serves every call, so a client that is given several may use whichever answers.
Result<hadoop::NumberMessage> GetHaServiceState(const Caller& /*caller*/, const hadoop::Nothing& /*request*/) {
  constexpr uint64_t kActive = 1;
  hadoop::NumberMessage reply;
  reply.set_number(kActive);
  return reply;
}

}  // namespace

void AddClusterCalls(CallTable& calls) {
  calls.Add("getServerDefaults", GetServerDefaults);
  calls.Add("getFsStats", GetFsStats);
  calls.Add("getDatanodeReport", GetDatanodeReport);
  calls.Add("setSafeMode", SetSafeMode);
  calls.Add("getStoragePolicy", GetStoragePolicy);
  calls.Add("getStoragePolicies", GetStoragePolicy);
  calls.Add("listEncryptionZones", ListEncryptionZones);
  calls.Add("getEnclosingRoot", GetEnclosingRoot);
  calls.Add("getHAServiceState", GetHaServiceState);
  // There is none of these, and no observer that could lag.
  for (const char* method : {"getEZForPath", "getErasureCodingPolicy", "getErasureCodingPolicies",
                             "getSnapshottableDirListing", "getDelegationToken", "getDataEncryptionKey", "msync"}) {
    calls.Add(method, AnswerNothing);
  }
}

}  // namespace skep::gateway::hdfs

#include "namenode/readings.h"

#include "common/text.h"
#include "namenode/ops/reads.h"

namespace skep::namenode {
namespace {

Result<void> ReadNamespaceAndBlocks(const State& state, Readings& readings) {
  const auto view = state.store.Latest();
  const Identity self = Identity::Service();
  const Permissions caller(*view, self);
  const ReadContext read{.view = *view, .caller = caller, .state = state};
  pb::StatRequest root;
  root.set_path("/");
  TRY_ASSIGN(const pb::FileStatus status, Stat(read, root));
  readings.Gauge("files", "Files in the namespace.", status.usage().files());
  readings.Gauge("folders", "Folders in the namespace.", status.usage().folders());
  readings.Gauge("file_bytes", "The files' lengths, without replication.", status.usage().bytes());
  readings.Counter("mutations_total", "Changes committed since the cluster was formatted.",
                   view->counters().sequence());

  pb::ClusterReportRequest request;
  request.set_count_blocks(true);
  TRY_ASSIGN(const pb::ClusterReport report, ReportCluster(read, request));
  readings.Gauge("safe_mode", "1 while the namespace is read-only.", report.safe_mode());
  readings.Gauge("capacity_bytes", "Of the datanodes that are not dead.", report.totals().capacity());
  readings.Gauge("remaining_bytes", "Of the datanodes that are not dead.", report.totals().remaining());
  readings.Gauge("missing_blocks", "Blocks with no readable replica.", report.missing_blocks());
  readings.Gauge("under_replicated_blocks", "Blocks that wait for more replicas.", report.under_replicated_blocks());
  readings.Gauge("blocks_with_corrupt_replicas", "Until those are replaced.", report.blocks_with_corrupt_replicas());
  readings.Gauge("pending_deletions", "Replicas that datanodes have yet to delete.", report.pending_deletions());
  for (const auto liveness : {pb::DatanodeReport::LIVE, pb::DatanodeReport::STALE, pb::DatanodeReport::DEAD}) {
    readings.Gauge("datanodes", "Known datanodes.",
                   std::ranges::count(report.datanodes(), liveness, &pb::DatanodeReport::liveness),
                   {{"state", ToLower(pb::DatanodeReport::Liveness_Name(liveness))}});
  }
  return {};
}

}  // namespace

void ReadCluster(const State& state, Readings& readings) {
  if (readings.depth() == Readings::Depth::kHealth) return;
  if (const Result<void> read = ReadNamespaceAndBlocks(state, readings); !read) readings.Trouble(read.error().message);
}

}  // namespace skep::namenode

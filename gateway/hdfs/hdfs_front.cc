#include "gateway/hdfs/hdfs_front.h"

#include <optional>

#include "client/location.h"
#include "common/cluster_settings.h"
#include "common/gateway_methods.h"
#include "gateway/core/connection_server.h"
#include "gateway/hdfs/calls.h"
#include "gateway/hdfs/rpc_connection.h"

namespace skep::gateway {
namespace {

hdfs::CallTable AllCalls() {
  hdfs::CallTable calls;
  hdfs::AddReadCalls(calls);
  hdfs::AddWriteCalls(calls);
  hdfs::AddNameCalls(calls);
  hdfs::AddAttributeCalls(calls);
  hdfs::AddClusterCalls(calls);
  return calls;
}

// So that other machines take paths with this address for the cluster's own. A failure only delays that.
void Announce(Gate& gate, const std::string& address) {
  pb::GatewaysRequest request;
  request.set_own_address(address);
  if (const auto files = gate.FilesOf(Identity::Service())) std::ignore = (*files)->Call(nn::kGateways, request);
}

class HdfsFront final : public Front {
 public:
  HdfsFront(Gate& gate, Listener listener, bool networked)
      : leases_(gate), server_("hdfs", std::move(listener.fd), [this, &gate](int socket) {
          return hdfs::ServeRpcConnection(socket, gate, calls_, leases_);
        }) {
    if (!networked) return;
    const std::string address = Location::Parse(gate.urls().at("hdfs"))->authority;
    announcer_.emplace(std::chrono::seconds(1), [&gate, address] { Announce(gate, address); }).Wake();
  }

 private:
  const hdfs::CallTable calls_ = AllCalls();
  hdfs::LeaseKeeper leases_;
  ConnectionServer server_;
  std::optional<PeriodicTask> announcer_;
};

}  // namespace

Result<std::unique_ptr<Front>> StartHdfs(Gate& gate, Listener listener) {
  TRY_ASSIGN(const ClusterSettings settings, ClusterSettings::Read(gate.config()));
  return std::make_unique<HdfsFront>(gate, std::move(listener), !settings.namenodes.empty());
}

}  // namespace skep::gateway

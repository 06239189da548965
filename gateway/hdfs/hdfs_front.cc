#include "gateway/hdfs/hdfs_front.h"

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

class HdfsFront final : public Front {
 public:
  HdfsFront(Gate& gate, Fd listener)
      : leases_(gate), server_("hdfs", std::move(listener), [this, &gate](int socket) {
          return hdfs::ServeRpcConnection(socket, gate, calls_, leases_);
        }) {}

 private:
  const hdfs::CallTable calls_ = AllCalls();
  hdfs::LeaseKeeper leases_;
  ConnectionServer server_;
};

}  // namespace

Result<std::unique_ptr<Front>> StartHdfs(Gate& gate, Listener listener) {
  return std::make_unique<HdfsFront>(gate, std::move(listener.fd));
}

}  // namespace skep::gateway

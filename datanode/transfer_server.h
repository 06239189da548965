#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "common/block_token.h"
#include "common/connection_quota.h"
#include "common/fd.h"
#include "common/identity.h"
#include "common/networks.h"
#include "common/threads.h"
#include "common/transfer/datanode_pool.h"
#include "common/transfer/packet.h"
#include "datanode/replica_store.h"

namespace skep::datanode {

// Serves the data transfer protocol, with a thread for each connection. Every operation needs a block token.
// A connection from another machine also needs TLS and an identity, unless its network is trusted.
class TransferServer {
 public:
  static constexpr int kMaxConnections = 4096;

  // `local` is a Unix socket, on which descriptors are handed out too. It may be empty.
  TransferServer(ReplicaStore& store, DatanodePool& pool, Secret secret, Fd tcp, Fd local, Networks trusted = {});
  // Takes no new work, gives the transfers under way a few seconds to finish, and ends every connection.
  ~TransferServer();

  uint32_t active_transfers() const { return active_transfers_; }

 private:
  void AcceptAll(int listener, bool local);
  // An empty identity for a connection that needs none.
  Result<Identity> Greet(transfer::Connection& connection, bool local);
  void Serve(transfer::Connection& connection, bool local);
  // Each of these fails if the connection cannot serve another operation.
  Result<void> ServeOp(transfer::Connection& connection, transfer::Op op, bool local);
  Result<void> ServeWrite(transfer::Connection& connection);
  Result<void> ServeTransfer(transfer::Connection& connection);
  Result<void> ServeRead(transfer::Connection& connection);
  Result<void> ServeQuery(transfer::Connection& connection, transfer::Op op, bool local);

  Result<ReplicaStore::Opened> OpenForRead(const pb::BlockHeader& header);

  ReplicaStore& store_;
  DatanodePool& pool_;
  const Secret secret_;
  const Fd tcp_;
  const Fd local_;
  const Networks trusted_;
  ConnectionQuota quota_{kMaxConnections / 2};
  std::atomic<bool> stopping_ = false;
  std::atomic<uint32_t> active_transfers_ = 0;

  std::mutex mutex_;
  std::set<int> sockets_;  // Guarded by mutex_.
  ThreadPool threads_{kMaxConnections};
  std::vector<std::jthread> acceptors_;
};

}  // namespace skep::datanode

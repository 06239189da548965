#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/proto/blocks.pb.h"
#include "common/result.h"
#include "common/transfer/datanode_pool.h"
#include "common/transfer/packet.h"
#include "common/transfer/stored_replica.h"

namespace skep {

// Asks one datanode about its replica of one block. kNotFound if it has none.
class ReplicaClient {
 public:
  // The arguments must outlive this object.
  ReplicaClient(DatanodePool& pool, const pb::LocatedBlock& block, const pb::DatanodeInfo& datanode)
      : pool_(pool), block_(block), datanode_(datanode) {}

  const pb::DatanodeInfo& datanode() const { return datanode_; }
  const pb::LocatedBlock& block() const { return block_; }

  // Fills all of `buffer`, verified, from the connection.
  Result<void> Read(uint64_t offset, std::span<char> buffer);
  // kUnsupported if the datanode does not hand this replica out.
  Result<transfer::StoredReplica> OpenLocal();
  Result<uint64_t> VisibleLength();
  Result<uint32_t> Checksum();

 private:
  Result<pb::TransferReply> Ask(transfer::Op op, const google::protobuf::MessageLite& request,
                                std::vector<Fd>* fds = nullptr);
  Result<pb::TransferReply> Query(transfer::Op op, std::vector<Fd>* fds = nullptr);
  Result<void> ReceiveRange(uint32_t chunk_bytes, uint64_t offset, std::span<char> buffer);

  DatanodePool& pool_;
  const pb::LocatedBlock& block_;
  const pb::DatanodeInfo& datanode_;
  std::string address_;
  DatanodePool::ConnectionPtr connection_;
};

}  // namespace skep

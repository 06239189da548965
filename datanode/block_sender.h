#pragma once

#include "common/identity.h"
#include "common/proto/membership.pb.h"
#include "common/transfer/connection.h"
#include "common/transfer/datanode_pool.h"
#include "common/transfer/stored_replica.h"
#include "common/transfer/transfer.pb.h"
#include "datanode/replica_store.h"

namespace skep::datanode {

// Answers a READ_BLOCK with the chunks that hold bytes [begin, end), and their stored sums for the reader to verify.
Result<void> SendRange(const transfer::StoredReplica& replica, uint64_t begin, uint64_t end,
                       transfer::Connection& reader);

// Sends a sealed replica, verified as it is read, to other datanodes.
Result<void> CopyReplica(ReplicaStore& store, DatanodePool& pool, const Secret& secret, const pb::CopyCommand& command,
                         const ReplicaStore::Pace& pace);

// Serves a TRANSFER_BLOCK whose token was checked: gives the acknowledged bytes of a block that is being written to a
// datanode that is to join its pipeline.
Result<void> TransferOpenReplica(ReplicaStore& store, DatanodePool& pool, pb::WriteBlockOp op);

}  // namespace skep::datanode

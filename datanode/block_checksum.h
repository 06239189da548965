#pragma once

#include <cstdint>

#include "common/transfer/stored_replica.h"
#include "common/transfer/transfer.pb.h"

namespace skep::datanode {

// Answers a BLOCK_CHECKSUM for the first `length` bytes. An MD5 is always of the sums of 512-byte chunks, so that it
// equals HDFS's whichever client wrote the block.
Result<pb::TransferReply::BlockChecksum> ChecksumBlock(const transfer::StoredReplica& replica, uint64_t length,
                                                       uint32_t type);

}  // namespace skep::datanode

// The framing of the data transfer protocol: operations, their replies, and packets of a block's bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/result.h"
#include "common/transfer/connection.h"
#include "common/transfer/transfer.pb.h"

namespace skep::pb {
class Block;
}

namespace skep::transfer {

inline constexpr uint16_t kProtocolVersion = 28;
// Hadoop's numbers for CRC32C, and for block checksums: the MD5 of the sums, and the CRC of the block's bytes.
inline constexpr uint32_t kCrc32cType = 2;
inline constexpr uint32_t kMd5OfSumsType = 1;
inline constexpr uint32_t kCompositeCrcType = 2;

enum class Op : uint8_t {
  kWriteBlock = 80,
  kReadBlock = 81,
  kBlockChecksum = 85,
  kTransferBlock = 86,
  // Skep's own.
  kDescribeReplica = 100,
  kOpenReplica = 101,
};

// The data in one packet that Skep sends, and the most that it accepts (Hadoop's limit).
inline constexpr size_t kPacketBytes = 512 << 10;
inline constexpr size_t kMaxPacketBytes = 16 << 20;
// A block of at most this size is packed with others.
inline constexpr size_t kMaxPackedBytes = 256 << 10;
// The sequence number of an empty packet that only shows that the sender lives.
inline constexpr int64_t kHeartbeatSequence = -1;

struct Packet {
  uint64_t offset = 0;
  int64_t sequence = 0;
  bool last = false;
  bool sync = false;
  std::string_view sums = {};
  std::string_view data = {};

  uint64_t end() const { return offset + data.size(); }
};

void FillHeader(const pb::Block& block, std::string_view token, pb::BlockHeader& header);
void FillChecksumKind(uint32_t chunk_bytes, pb::ChecksumKind& kind);

void QueueOp(Connection& connection, Op op, const google::protobuf::MessageLite& request);
// kUnsupported for another version of the protocol. The operation may be none that is listed above.
Result<Op> ReceiveOp(Connection& connection);

pb::TransferStatus StatusOf(const Error& error);
pb::TransferReply ReplyFor(const Error& error);
Result<void> ResultOf(const pb::TransferReply& reply);

// Queues all of a packet but its sums and data, whose sizes are given in their place.
void QueuePacketHead(Connection& connection, const Packet& packet, size_t sums_bytes, size_t data_bytes);
Result<void> SendPacket(Connection& connection, const Packet& packet);

struct PacketHead {
  Packet packet;  // With neither sums nor data, which the caller receives next.
  size_t sums_bytes = 0;
  size_t data_bytes = 0;
};
Result<PacketHead> ReceivePacketHead(Connection& connection, uint32_t chunk_bytes);

}  // namespace skep::transfer

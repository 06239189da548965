#include "datanode/block_sender.h"

#include <algorithm>
#include <string>
#include <vector>

#include "common/block_token.h"
#include "common/transfer/checksum.h"
#include "common/transfer/pipeline.h"

namespace skep::datanode {
namespace {

// Below this, one send for the whole answer is cheaper than sendfile.
constexpr size_t kMinSendFileBytes = 32 << 10;

// Verifies the bytes as it reads them, and returns once they are acknowledged.
Result<void> SendPrefix(const transfer::StoredReplica& stored, uint64_t length, bool seal, transfer::Pipeline& pipeline,
                        const ReplicaStore::Pace& pace) {
  TRY(pipeline.Connect());
  std::string data;
  std::string sums;
  int64_t acknowledged = 0;
  transfer::Packet packet;
  for (bool done = false; !done; ++packet.sequence) {
    packet.offset = packet.end();
    data.resize(std::min<uint64_t>(transfer::kPacketBytes, length - packet.offset));
    sums.resize(transfer::SumsSize(data.size(), stored.chunk_bytes));
    if (pace && !pace(data.size())) return Fail(Code::kCancelled, "the datanode is stopping");
    TRY(stored.Read(packet.offset, data));
    transfer::ComputeSums(data, stored.chunk_bytes, sums.data());
    packet.data = data;
    packet.sums = sums;
    done = packet.end() == length;
    packet.last = done && seal;
    packet.sync = done && !seal;
    TRY(pipeline.Send(packet));
    const int64_t may_wait = done ? 0 : transfer::kPacketsInFlight;
    while (acknowledged + may_wait <= packet.sequence) TRY(pipeline.AwaitAck(acknowledged++));
  }
  return {};
}

}  // namespace

Result<void> SendRange(const transfer::StoredReplica& replica, uint64_t begin, uint64_t end,
                       transfer::Connection& reader) {
  const uint32_t chunk_bytes = replica.chunk_bytes;
  end = std::min(transfer::ChunkEnd(end, chunk_bytes), replica.length);
  transfer::Packet packet{.offset = transfer::ChunkStart(begin, chunk_bytes)};

  pb::TransferReply reply;
  reply.set_status(pb::TRANSFER_OK);
  transfer::FillChecksumKind(chunk_bytes, *reply.mutable_read_start()->mutable_checksum());
  reply.mutable_read_start()->set_offset(packet.offset);
  reader.QueueMessage(reply);

  for (; packet.offset < end; ++packet.sequence) {
    const size_t size = std::min<uint64_t>(transfer::kPacketBytes, end - packet.offset);
    const size_t sums_size = transfer::SumsSize(size, chunk_bytes);
    transfer::QueuePacketHead(reader, packet, sums_size, size);
    TRY(replica.ReadSums(packet.offset, packet.offset + size, reader.QueueSpace(sums_size).data()));
    const uint64_t at = replica.data_offset + packet.offset;
    TRY(size < kMinSendFileBytes ? replica.data->ReadAt(at, reader.QueueSpace(size))
                                 : reader.SendFile(replica.data->fd(), at, size));
    packet.offset += size;
  }
  packet.last = true;
  return transfer::SendPacket(reader, packet);
}

Result<void> CopyReplica(ReplicaStore& store, DatanodePool& pool, const Secret& secret, const pb::CopyCommand& command,
                         const ReplicaStore::Pace& pace) {
  const pb::Block& block = command.block();
  TRY_ASSIGN(const ReplicaStore::Opened opened, store.OpenForRead(block.id(), block.generation()));
  const transfer::StoredReplica& stored = opened.stored;
  if (opened.replica.growing || opened.replica.label.generation != block.generation() ||
      stored.length != block.length() || command.targets().empty()) {
    return Fail(Code::kFailedPrecondition, "the replica here is not the one to copy");
  }
  const std::vector<pb::DatanodeInfo> targets(command.targets().begin(), command.targets().end());
  const std::string token = MintBlockToken(secret, block.id(), block.generation(), BlockAccess::kMaintain);
  transfer::Pipeline pipeline(pool,
                              transfer::MakeWriteOp(pb::WriteBlockOp::COPY, block, token, stored.chunk_bytes, targets));
  TRY(SendPrefix(stored, stored.length, /*seal=*/true, pipeline, pace));
  pipeline.Finish();
  return {};
}

Result<void> TransferOpenReplica(ReplicaStore& store, DatanodePool& pool, pb::WriteBlockOp op) {
  if (op.targets_size() != 1) return Fail(Code::kInvalidArgument, "a transfer has one target");
  const pb::TransferBlock block = op.header().base().block();
  TRY_ASSIGN(const ReplicaStore::Opened opened, store.OpenForRead(block.id(), block.generation()));
  op.set_stage(pb::WriteBlockOp::CREATE);
  op.clear_new_generation();
  transfer::FillChecksumKind(opened.stored.chunk_bytes, *op.mutable_checksum());
  transfer::Pipeline pipeline(pool, std::move(op));
  return SendPrefix(opened.stored, block.length(), /*seal=*/false, pipeline, {});
}

}  // namespace skep::datanode

#include "client/streams/replica_client.h"

#include <algorithm>
#include <utility>

#include "common/transfer/checksum.h"

namespace skep {

using transfer::Op;

Result<pb::TransferReply> ReplicaClient::Ask(Op op, const google::protobuf::MessageLite& request,
                                             std::vector<Fd>* fds) {
  address_ = pool_.IsLocal(datanode_) ? datanode_.local_socket() : AddressOf(datanode_);
  Result<DatanodePool::ConnectionPtr> connection = pool_.Connect(address_);
  if (!connection && pool_.IsLocal(datanode_)) connection = pool_.Connect(address_ = AddressOf(datanode_));
  TRY_ASSIGN(connection_, std::move(connection));

  transfer::QueueOp(*connection_, op, request);
  TRY(connection_->Send());
  if (fds != nullptr) {
    TRY_ASSIGN(*fds, connection_->ReceiveFds());
  }
  pb::TransferReply reply;
  TRY(connection_->ReceiveMessage(reply));
  const Result<void> accepted = transfer::ResultOf(reply);
  if (!accepted || op != Op::kReadBlock) pool_.Return(address_, std::move(connection_));
  TRY(accepted);
  return reply;
}

Result<pb::TransferReply> ReplicaClient::Query(Op op, std::vector<Fd>* fds) {
  pb::BlockOp request;
  transfer::FillHeader(block_.block(), block_.token(), *request.mutable_header());
  if (op == Op::kBlockChecksum) request.mutable_checksum_options()->set_type(transfer::kCompositeCrcType);
  return Ask(op, request, fds);
}

Result<void> ReplicaClient::Read(uint64_t offset, std::span<char> buffer) {
  pb::ReadBlockOp request;
  transfer::FillHeader(block_.block(), block_.token(), *request.mutable_header()->mutable_base());
  request.set_offset(offset);
  request.set_length(buffer.size());
  TRY_ASSIGN(const pb::TransferReply reply, Ask(Op::kReadBlock, request));
  const uint32_t chunk_bytes = reply.read_start().checksum().chunk_bytes();
  TRY(transfer::CheckChunkSize(chunk_bytes));
  TRY(ReceiveRange(chunk_bytes, offset, buffer));

  // This leaves with the connection's next request, which saves waking the datanode for it.
  pb::ReadOutcome outcome;
  outcome.set_status(pb::TRANSFER_CHECKSUM_OK);
  connection_->QueueMessage(outcome);
  pool_.Return(address_, std::move(connection_));
  return {};
}

Result<void> ReplicaClient::ReceiveRange(uint32_t chunk_bytes, uint64_t offset, std::span<char> buffer) {
  const uint64_t end = offset + buffer.size();
  std::string sums;
  while (true) {
    TRY_ASSIGN(const transfer::PacketHead head, transfer::ReceivePacketHead(*connection_, chunk_bytes));
    if (head.packet.last && head.data_bytes == 0 && buffer.empty()) return {};
    const uint64_t start = head.packet.offset;
    const uint64_t stop = start + head.data_bytes;
    if (buffer.empty() || start != transfer::ChunkStart(offset, chunk_bytes) || stop <= offset ||
        stop > transfer::ChunkEnd(end, chunk_bytes)) {
      return Fail(Code::kIoError, "it sent bytes {} to {}, which were not asked for", start, stop);
    }
    sums.resize(head.sums_bytes);
    TRY(connection_->Receive(sums));
    const size_t wanted = std::min(stop, end) - offset;
    TRY(transfer::ReadByChunks(offset, buffer.first(wanted), stop, chunk_bytes,
                               [&](uint64_t at, std::span<char> chunks) -> Result<void> {
                                 TRY(connection_->Receive(chunks));
                                 return transfer::VerifySums({chunks.data(), chunks.size()}, chunk_bytes,
                                                             &sums[transfer::SumsSize(at - start, chunk_bytes)], at);
                               }));
    offset += wanted;
    buffer = buffer.subspan(wanted);
  }
}

Result<transfer::StoredReplica> ReplicaClient::OpenLocal() {
  std::vector<Fd> fds;
  TRY_ASSIGN(const pb::TransferReply reply, Query(Op::kOpenReplica, &fds));
  if (fds.size() != 2) return Fail(Code::kUnsupported, "no descriptors arrived");
  TRY(transfer::CheckChunkSize(reply.replica().chunk_bytes()));
  return transfer::StoredReplica{.data = std::make_shared<DiskFile>(std::move(fds[0]), "the data file"),
                                 .sums = std::make_shared<DiskFile>(std::move(fds[1]), "the checksum file"),
                                 .sums_offset = reply.replica().sums_offset(),
                                 .length = reply.replica().length(),
                                 .chunk_bytes = reply.replica().chunk_bytes()};
}

Result<uint64_t> ReplicaClient::VisibleLength() {
  TRY_ASSIGN(const pb::TransferReply reply, Query(Op::kDescribeReplica));
  return reply.replica().length();
}

Result<uint32_t> ReplicaClient::Checksum() {
  TRY_ASSIGN(const pb::TransferReply reply, Query(Op::kBlockChecksum));
  const std::string& crc = reply.block_checksum().crc();
  if (crc.size() != transfer::kSumBytes) return Fail(Code::kIoError, "its checksum is not a CRC32C");
  return transfer::LoadBigEndian32(crc.data());
}

}  // namespace skep

#include "client/hdfs/block_stream.h"

#include <isa-l/crc.h>

#include "common/hadoop/rpc_client.h"
#include "common/socket.h"
#include "common/transfer/checksum.h"
#include "common/transfer/packet.h"

namespace skep::hdfs {
namespace {

// Files written before Hadoop 2 have these.
constexpr uint32_t kCrc32Type = 1;

uint32_t SumOf(std::string_view chunk, uint32_t type) {
  if (type != kCrc32Type) return transfer::Crc32c(chunk);
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(chunk.data()), chunk.size());
}

}  // namespace

BlockStream::BlockStream(Fd socket, uint64_t offset)
    : connection_(std::move(socket), hadoop::RpcClient::kTimeout), offset_(offset) {}

Result<std::unique_ptr<BlockStream>> BlockStream::Open(const std::string& address, const hadoop::LocatedBlock& block,
                                                       uint64_t offset) {
  TRY_ASSIGN(Fd socket, ConnectTcp(address));
  auto stream = std::make_unique<BlockStream>(std::move(socket), offset);
  pb::ReadBlockOp request;
  *request.mutable_header()->mutable_base()->mutable_block() = block.block();
  *request.mutable_header()->mutable_base()->mutable_token() = block.token();
  request.mutable_header()->set_client("skep");
  request.set_offset(offset);
  request.set_length(block.block().length() - offset);
  transfer::QueueOp(stream->connection_, transfer::Op::kReadBlock, request);
  TRY(stream->connection_.Send());
  pb::TransferReply reply;
  TRY(stream->connection_.ReceiveMessage(reply));
  TRY(transfer::ResultOf(reply));
  const pb::ChecksumKind& kind = stream->checksum_ = reply.read_start().checksum();
  if (kind.chunk_bytes() == 0 || (kind.type() != kCrc32Type && kind.type() != transfer::kCrc32cType)) {
    return Fail(Code::kUnsupported, "its replica has no checksums to verify");
  }
  return stream;
}

Result<void> BlockStream::ReceivePacket() {
  const uint32_t chunk_bytes = checksum_.chunk_bytes();
  TRY_ASSIGN(const transfer::PacketHead head, transfer::ReceivePacketHead(connection_, chunk_bytes));
  const uint64_t start = head.packet.offset;
  if (start > offset_ || start + head.data_bytes <= offset_) {
    return Fail(Code::kIoError, "it sent {} bytes from {} in place of byte {}", head.data_bytes, start, offset_);
  }
  packet_.resize(head.sums_bytes + head.data_bytes);
  TRY(connection_.Receive(packet_));
  const std::string_view data = std::string_view(packet_).substr(head.sums_bytes);
  const char* sum = packet_.data();
  for (size_t at = 0; at < data.size(); at += chunk_bytes, sum += transfer::kSumBytes) {
    if (SumOf(data.substr(at, chunk_bytes), checksum_.type()) != transfer::LoadBigEndian32(sum)) {
      return Fail(Code::kChecksumMismatch, "checksum error at byte {}", start + at);
    }
  }
  unread_ = data.substr(offset_ - start);
  return {};
}

Result<size_t> BlockStream::Read(std::span<char> buffer) {
  if (unread_.empty()) TRY(ReceivePacket());
  const size_t size = unread_.copy(buffer.data(), buffer.size());
  unread_.remove_prefix(size);
  offset_ += size;
  return size;
}

}  // namespace skep::hdfs

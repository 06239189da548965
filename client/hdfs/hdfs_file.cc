#include "client/hdfs/hdfs_file.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "client/hdfs/block_stream.h"
#include "client/streams/patience.h"

namespace skep::hdfs {
namespace {

constexpr std::string_view kDatanodeProtocol = "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol";
constexpr std::chrono::seconds kOutageWait(10);

std::string TransferAddress(const hadoop::DatanodeId& datanode) {
  return Format("{}:{}", datanode.address(), datanode.transfer_port());
}

class HdfsFile final : public FileSource {
 public:
  HdfsFile(hadoop::RpcClient& namenode, Suspects& suspects, std::string path)
      : namenode_(namenode), suspects_(suspects), path_(std::move(path)) {}

  Result<void> Open();
  uint64_t length() const override { return length_; }
  Result<void> Seek(uint64_t offset) override;
  Result<size_t> Read(std::span<char> buffer) override;

 private:
  Result<hadoop::LocatedBlocks> Locate(uint64_t offset, uint64_t length);
  Result<void> Relocate(hadoop::LocatedBlock& block);
  Result<void> MeasureOpenBlock(hadoop::LocatedBlock& block);
  Result<size_t> ReadFromBlock(hadoop::LocatedBlock& block, std::span<char> buffer);
  Result<void> OnAnyReplica(hadoop::LocatedBlock& block,
                            const std::function<Result<void>(const hadoop::DatanodeId&)>& attempt);

  hadoop::RpcClient& namenode_;
  Suspects& suspects_;
  const std::string path_;
  hadoop::LocatedBlocks located_;
  uint64_t length_ = 0;
  uint64_t offset_ = 0;
  std::unique_ptr<BlockStream> stream_;  // At offset_, if set.
};

Result<hadoop::LocatedBlocks> HdfsFile::Locate(uint64_t offset, uint64_t length) {
  hadoop::LocateRequest request;
  request.set_path(path_);
  request.set_offset(offset);
  request.set_length(length);
  TRY_ASSIGN(hadoop::LocateReply reply, namenode_.Call<hadoop::LocateReply>("getBlockLocations", request));
  if (!reply.has_locations()) return Fail(Code::kNotFound, "File does not exist: {}", path_);
  return std::move(*reply.mutable_locations());
}

Result<void> HdfsFile::Open() {
  TRY_ASSIGN(located_, Locate(0, INT64_MAX));
  if (located_.has_encryption())
    return Fail(Code::kUnsupported, "{} is in an encryption zone, whose keys Skep lacks", path_);
  if (located_.has_erasure_coding())
    return Fail(Code::kUnsupported, "{} is erasure-coded, which Skep cannot read", path_);
  auto& blocks = *located_.mutable_blocks();
  if (located_.has_last() && !located_.last_is_complete()) {
    if (blocks.empty() || blocks.rbegin()->block().id() != located_.last().block().id())
      *blocks.Add() = located_.last();
    TRY(MeasureOpenBlock(*blocks.rbegin()));
  }
  for (const hadoop::LocatedBlock& block : blocks) {
    if (block.offset() != length_) break;
    length_ += block.block().length();
  }
  if (length_ < located_.length()) {
    return Fail(Code::kCorrupt, "{}: the namenode names no block for byte {} of {}", path_, length_, located_.length());
  }
  return {};
}

Result<void> HdfsFile::MeasureOpenBlock(hadoop::LocatedBlock& block) {
  if (block.locations().empty() && block.block().length() == 0) return {};
  hadoop::ReplicaRequest request;
  *request.mutable_block() = block.block();
  return OnAnyReplica(block, [&](const hadoop::DatanodeId& datanode) -> Result<void> {
    hadoop::RpcClient client(Format("{}:{}", datanode.address(), datanode.rpc_port()), kDatanodeProtocol,
                             namenode_.user());
    TRY_ASSIGN(const auto visible, client.Call<hadoop::NumberMessage>("getReplicaVisibleLength", request));
    block.mutable_block()->set_length(visible.number());
    return {};
  });
}

Result<void> HdfsFile::Seek(uint64_t offset) {
  if (std::exchange(offset_, offset) != offset) stream_.reset();
  return {};
}

Result<size_t> HdfsFile::Read(std::span<char> buffer) {
  size_t done = 0;
  while (done < buffer.size() && offset_ < length_) {
    const auto end_of = [](const hadoop::LocatedBlock& block) { return block.offset() + block.block().length(); };
    hadoop::LocatedBlock& block = *std::ranges::upper_bound(*located_.mutable_blocks(), offset_, {}, end_of);
    const size_t wanted = std::min(buffer.size() - done, end_of(block) - offset_);
    TRY_ASSIGN(const size_t size, ReadFromBlock(block, buffer.subspan(done, wanted)));
    done += size;
    offset_ += size;
    if (offset_ == end_of(block)) stream_.reset();
  }
  return done;
}

Result<size_t> HdfsFile::ReadFromBlock(hadoop::LocatedBlock& block, std::span<char> buffer) {
  if (stream_) {
    if (const Result<size_t> size = stream_->Read(buffer)) return size;
  }
  size_t size = 0;
  TRY(OnAnyReplica(block, [&](const hadoop::DatanodeId& datanode) -> Result<void> {
    stream_.reset();
    TRY_ASSIGN(auto stream, BlockStream::Open(TransferAddress(datanode), block, offset_ - block.offset()));
    TRY_ASSIGN(size, stream->Read(buffer));
    stream_ = std::move(stream);
    return {};
  }));
  return size;
}

Result<void> HdfsFile::Relocate(hadoop::LocatedBlock& block) {
  TRY_ASSIGN(const hadoop::LocatedBlocks fresh, Locate(block.offset(), 1));
  const hadoop::LocatedBlock& now = fresh.blocks().empty() ? fresh.last() : fresh.blocks(0);
  if (now.block().id() != block.block().id()) return Fail(Code::kConflict, "{} was replaced while it was read", path_);
  *block.mutable_locations() = now.locations();
  *block.mutable_token() = now.token();
  return {};
}

Result<void> HdfsFile::OnAnyReplica(hadoop::LocatedBlock& block,
                                    const std::function<Result<void>(const hadoop::DatanodeId&)>& attempt) {
  Patience patience(kOutageWait);
  for (bool fresh = false;; fresh = true) {
    std::vector<hadoop::Datanode> order(block.locations().begin(), block.locations().end());
    std::ranges::stable_partition(order,
                                  [&](const auto& node) { return !suspects_.Contains(TransferAddress(node.id())); });
    std::string failures;
    bool outage = false;
    for (const hadoop::Datanode& datanode : order) {
      const Result<void> outcome = attempt(datanode.id());
      if (outcome) return {};
      const std::string address = TransferAddress(datanode.id());
      suspects_.Add(address);
      outage |= outcome.error().code == Code::kUnavailable || outcome.error().code == Code::kTimedOut;
      failures += Format("{}{}: {}", failures.empty() ? "" : "; ", address, outcome.error().message);
    }
    if (fresh && !(outage && patience.Wait())) {
      return Fail(Code::kUnavailable, "hdfs://{}{}: no replica of block {}, at byte {}, can be read: {}",
                  namenode_.address(), path_, block.block().id(), block.offset(),
                  failures.empty() ? "no live datanode has one" : failures);
    }
    TRY(Relocate(block));
  }
}

}  // namespace

void Suspects::Add(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  addresses_.insert(address);
}

bool Suspects::Contains(const std::string& address) const {
  const std::scoped_lock lock(mutex_);
  return addresses_.contains(address);
}

Result<std::unique_ptr<FileSource>> OpenFile(hadoop::RpcClient& namenode, Suspects& suspects, const std::string& path) {
  auto file = std::make_unique<HdfsFile>(namenode, suspects, path);
  TRY(file->Open());
  return file;
}

}  // namespace skep::hdfs

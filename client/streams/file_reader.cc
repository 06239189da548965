#include "client/streams/file_reader.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/file_system.h"
#include "client/streams/patience.h"
#include "client/streams/replica_client.h"
#include "common/transfer/checksum.h"

namespace skep {
namespace {

// Each piece fails over by itself, so replicas that are damaged in different places still make a whole.
constexpr uint64_t kPieceBytes = 4 << 20;
constexpr size_t kMaxLocalReplicas = 16;

bool IsOutage(const Error& error) { return error.code == Code::kUnavailable || error.code == Code::kTimedOut; }

}  // namespace

class FileReader::Blocks {
 public:
  Blocks(FileSystem& fs, pb::LocatedFile file) : fs_(fs), file_(std::move(file)) {}

  Result<void> MeasureOpenBlock();
  uint64_t length() const { return file_.length(); }
  Result<size_t> ReadAt(uint64_t offset, std::span<char> buffer);
  Result<uint32_t> Checksum();

 private:
  using Attempt = std::function<Result<void>(ReplicaClient&)>;
  struct Local {
    uint64_t block_id = 0;
    transfer::StoredReplica replica;
  };
  // What went wrong in one pass over a block's locations.
  struct Failures {
    std::string text;
    bool outage = false;
    bool damage = false;
    bool all_absent = true;
  };

  Result<void> ReadPiece(const pb::LocatedBlock& block, uint64_t offset, std::span<char> buffer);
  std::optional<transfer::StoredReplica> FindLocal(uint64_t block_id);
  Result<void> ReadFrom(ReplicaClient& replica, uint64_t offset, std::span<char> buffer);
  Result<void> OnAnyReplica(const pb::LocatedBlock& block, const Attempt& attempt);
  std::vector<const pb::DatanodeInfo*> BestFirst(const pb::LocatedBlock& block);
  void NoteFailure(const ReplicaClient& replica, const Error& error, Failures& failures);
  Result<std::shared_ptr<const pb::LocatedBlock>> Relocate(const pb::LocatedBlock& block);
  std::unexpected<Error> Unreadable(const pb::LocatedBlock& block, const Failures& failures) const;

  FileSystem& fs_;
  pb::LocatedFile file_;  // Constant once open.

  std::mutex mutex_;  // Guards all below.
  std::deque<Local> local_;
  std::map<uint64_t, std::shared_ptr<const pb::LocatedBlock>> relocated_;
  std::set<std::pair<uint64_t, std::string>> damaged_;  // Block and datanode.
};

Result<void> FileReader::Blocks::MeasureOpenBlock() {
  if (file_.blocks().empty() || !file_.blocks().rbegin()->open()) return {};
  pb::LocatedBlock& block = *file_.mutable_blocks()->rbegin();
  std::shared_ptr<const pb::LocatedBlock> relocated;
  for (Patience patience(fs_.datanodes().options().retry_for);;) {
    const pb::LocatedBlock& current = relocated ? *relocated : block;
    std::optional<uint64_t> length;
    Failures failures;
    // All are asked, since one that has lost power or left the pipeline knows too little.
    for (const pb::DatanodeInfo& datanode : current.locations()) {
      ReplicaClient replica(fs_.datanodes(), current, datanode);
      if (const Result<uint64_t> visible = replica.VisibleLength(); visible) {
        length = std::max(length.value_or(0), *visible);
      } else {
        NoteFailure(replica, visible.error(), failures);
      }
    }
    if (!current.open() && !current.locations().empty()) length = current.block().length();
    if (length && (*length >= current.block().length() || !failures.outage)) {
      block.mutable_block()->set_length(*length);
      file_.set_length(block.offset() + *length);
      return {};
    }
    if (!patience.Wait()) return Unreadable(block, failures);
    TRY_ASSIGN(relocated, Relocate(block));
  }
}

Result<size_t> FileReader::Blocks::ReadAt(uint64_t offset, std::span<char> buffer) {
  const size_t total = std::min<uint64_t>(buffer.size(), length() - std::min(offset, length()));
  for (buffer = buffer.first(total); !buffer.empty();) {
    const auto block = std::ranges::partition_point(file_.blocks(), [&](const pb::LocatedBlock& candidate) {
      return candidate.offset() + candidate.block().length() <= offset;
    });
    if (block == file_.blocks().end() || block->offset() > offset) {
      return Fail(Code::kOutOfRange, "{}: byte {} is outside the blocks that were located", file_.path(), offset);
    }
    const uint64_t within = offset - block->offset();
    const size_t size = std::min({buffer.size(), block->block().length() - within, kPieceBytes - within % kPieceBytes});
    TRY(ReadPiece(*block, within, buffer.first(size)));
    offset += size;
    buffer = buffer.subspan(size);
  }
  return total;
}

std::optional<transfer::StoredReplica> FileReader::Blocks::FindLocal(uint64_t block_id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(local_, block_id, &Local::block_id);
  return found == local_.end() ? std::nullopt : std::optional(found->replica);
}

Result<void> FileReader::Blocks::ReadPiece(const pb::LocatedBlock& block, uint64_t offset, std::span<char> buffer) {
  if (const std::optional<transfer::StoredReplica> local = FindLocal(block.block().id())) {
    if (local->Read(offset, buffer)) return {};
    const std::scoped_lock lock(mutex_);
    std::erase_if(local_, [&](const Local& cached) { return cached.block_id == block.block().id(); });
  }
  return OnAnyReplica(block, [&](ReplicaClient& replica) { return ReadFrom(replica, offset, buffer); });
}

Result<void> FileReader::Blocks::ReadFrom(ReplicaClient& replica, uint64_t offset, std::span<char> buffer) {
  const pb::LocatedBlock& block = replica.block();
  if (!fs_.datanodes().IsLocal(replica.datanode()) || block.open() ||
      block.block().length() <= transfer::kMaxPackedBytes) {
    return replica.Read(offset, buffer);
  }
  Result<transfer::StoredReplica> local = replica.OpenLocal();
  if (HasCode(local, Code::kUnsupported) || HasCode(local, Code::kLimitExceeded)) return replica.Read(offset, buffer);
  if (!local) return std::unexpected(local.error());
  TRY(local->Read(offset, buffer));
  const std::scoped_lock lock(mutex_);
  if (local_.size() == kMaxLocalReplicas) local_.pop_back();
  local_.push_front({block.block().id(), *std::move(local)});
  return {};
}

std::vector<const pb::DatanodeInfo*> FileReader::Blocks::BestFirst(const pb::LocatedBlock& block) {
  const std::vector<std::string> suspects = fs_.datanodes().Suspects();
  std::vector<const pb::DatanodeInfo*> order;
  for (const pb::DatanodeInfo& datanode : block.locations()) order.push_back(&datanode);
  const std::scoped_lock lock(mutex_);
  std::ranges::stable_sort(order, {}, [&](const pb::DatanodeInfo* datanode) {
    return std::tuple(std::ranges::contains(suspects, datanode->id()),
                      !damaged_.empty() && damaged_.contains({block.block().id(), datanode->id()}),
                      !fs_.datanodes().IsLocal(*datanode));
  });
  return order;
}

Result<void> FileReader::Blocks::OnAnyReplica(const pb::LocatedBlock& block, const Attempt& attempt) {
  std::shared_ptr<const pb::LocatedBlock> relocated;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = relocated_.find(block.block().id()); found != relocated_.end()) relocated = found->second;
  }
  Patience patience(fs_.datanodes().options().retry_for);
  for (bool fresh = false;; fresh = true) {
    pb::LocatedBlock current;
    if (relocated) {
      // This reader keeps to the length that it first saw.
      current = *relocated;
      current.mutable_block()->set_length(block.block().length());
    }
    const pb::LocatedBlock& located = relocated ? current : block;
    Failures failures;
    for (const pb::DatanodeInfo* datanode : BestFirst(located)) {
      ReplicaClient replica(fs_.datanodes(), located, *datanode);
      const Result<void> outcome = attempt(replica);
      if (outcome) return {};
      NoteFailure(replica, outcome.error(), failures);
    }
    if (fresh && !((failures.outage || failures.all_absent) && patience.Wait())) return Unreadable(block, failures);
    TRY_ASSIGN(relocated, Relocate(block));
  }
}

void FileReader::Blocks::NoteFailure(const ReplicaClient& replica, const Error& error, Failures& failures) {
  const pb::DatanodeInfo& datanode = replica.datanode();
  failures.text += Format("{}{}: {}", failures.text.empty() ? "" : "; ", AddressOf(datanode), error.message);
  failures.all_absent &= error.code == Code::kNotFound;
  if (IsOutage(error)) {
    failures.outage = true;
    fs_.datanodes().Blame(datanode.id(), error);
  }
  if (error.code != Code::kChecksumMismatch) return;
  failures.damage = true;
  {
    const std::scoped_lock lock(mutex_);
    if (!damaged_.emplace(replica.block().block().id(), datanode.id()).second) return;
  }
  pb::ReportBadReplicaRequest report;
  report.set_block_id(replica.block().block().id());
  report.set_datanode_id(datanode.id());
  report.set_token(replica.block().token());
  // If the report is lost, the scrubber finds the damage.
  std::ignore = fs_.Call(nn::kReportBadReplica, report);
}

Result<std::shared_ptr<const pb::LocatedBlock>> FileReader::Blocks::Relocate(const pb::LocatedBlock& block) {
  pb::RelocateBlockRequest request;
  *request.mutable_block() = block;
  TRY_ASSIGN(pb::LocatedBlock reply, WithContext(fs_.Call(nn::kRelocateBlock, request), file_.path()));
  const std::scoped_lock lock(mutex_);
  return relocated_[block.block().id()] = std::make_shared<pb::LocatedBlock>(std::move(reply));
}

std::unexpected<Error> FileReader::Blocks::Unreadable(const pb::LocatedBlock& block, const Failures& failures) const {
  return Fail(failures.damage && !failures.outage ? Code::kChecksumMismatch : Code::kUnavailable,
              "{}: no replica of block {}, at byte {}, can be read: {}", file_.path(), block.block().id(),
              block.offset(), failures.text.empty() ? "no live datanode has one" : failures.text);
}

Result<uint32_t> FileReader::Blocks::Checksum() {
  uint32_t crc = 0;
  uint64_t covered = 0;
  for (const pb::LocatedBlock& block : file_.blocks()) {
    if (block.block().length() == 0) continue;
    TRY(OnAnyReplica(block, [&](ReplicaClient& replica) -> Result<void> {
      TRY_ASSIGN(const uint32_t next, replica.Checksum());
      crc = transfer::JoinCrc32c(crc, next, block.block().length());
      return {};
    }));
    covered += block.block().length();
  }
  if (covered != length()) return Fail(Code::kOutOfRange, "{}: not all of its blocks were located", file_.path());
  return crc;
}

FileReader::FileReader(std::unique_ptr<Blocks> blocks) : blocks_(std::move(blocks)) {}
FileReader::FileReader(FileReader&&) noexcept = default;
FileReader& FileReader::operator=(FileReader&&) noexcept = default;
FileReader::~FileReader() = default;

Result<FileReader> FileReader::Open(FileSystem& fs, const Path& path) {
  TRY_ASSIGN(pb::LocatedFile file, fs.Locate(path));
  return Open(fs, std::move(file));
}

Result<FileReader> FileReader::Open(FileSystem& fs, pb::LocatedFile file) {
  auto blocks = std::make_unique<Blocks>(fs, std::move(file));
  TRY(blocks->MeasureOpenBlock());
  return FileReader(std::move(blocks));
}

uint64_t FileReader::length() const { return blocks_->length(); }

Result<size_t> FileReader::ReadAt(uint64_t offset, std::span<char> buffer) const {
  return blocks_->ReadAt(offset, buffer);
}

Result<uint32_t> FileReader::Checksum() const { return blocks_->Checksum(); }

}  // namespace skep

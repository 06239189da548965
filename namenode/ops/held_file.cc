#include "namenode/ops/held_file.h"

#include <algorithm>

#include "common/block_token.h"
#include "common/transfer/datanode_pool.h"
#include "namenode/blocks/block_table.h"
#include "namenode/blocks/placement.h"
#include "namenode/ops/file_blocks.h"
#include "namenode/store/keys.h"
#include "namenode/tree/edit.h"
#include "namenode/tree/limits.h"

namespace skep::namenode {
namespace {

NodeList FindNodes(const Roster& roster, const Names& ids) {
  NodeList nodes;
  for (const std::string& id : ids) {
    if (const auto node = roster.Find(id); node && !std::ranges::contains(nodes, *node)) nodes.push_back(*node);
  }
  return nodes;
}

}  // namespace

pb::LocatedBlock LocateForWriting(const OpContext& op, const Roster& roster, const pb::Inode& file, uint64_t id,
                                  const pb::StoredBlock& block) {
  pb::LocatedBlock located;
  located.mutable_block()->set_id(id);
  located.mutable_block()->set_generation(block.issued_generation());
  located.mutable_block()->set_length(file.writer().flushed());
  located.set_offset(file.length());
  located.set_open(true);
  std::vector<std::string> pipeline;
  for (const NodeId node : block.replicas()) {
    pipeline.push_back(AddressOf(*located.add_locations() = roster.Info(node)));
  }
  for (const NodeId spare : block.bad()) pipeline.push_back(AddressOf(roster.Info(spare)));
  located.set_token(MintBlockToken(op.state.secret, id, block.issued_generation(), BlockAccess::kWrite, pipeline));
  return located;
}

Result<pb::LocatedBlock> OpenBlock(const OpContext& op, pb::Inode& file, const Names& excluded, int64_t unsaved_space) {
  const bool draft = file.writer().draft();
  if ((draft ? file.writer().drafted() : file.block_count()) >= kMaxBlocksPerFile) {
    return Fail(Code::kLimitExceeded, "File {} has reached the limit of {} blocks", PathOf(op.txn, file),
                kMaxBlocksPerFile);
  }
  const auto whole_block = static_cast<int64_t>(file.block_size() * file.replication());
  // A draft's blocks may replace others, so its quota goes by the length that the file is to have.
  if (!draft) TRY(RequireQuota(op.txn, file.parent(), 0, unsaved_space + whole_block));
  const auto roster = op.state.datanodes.roster();
  const NodeList avoided = FindNodes(*roster, excluded);
  const NodeList targets = ChooseTargets(
      *roster,
      {.count = file.replication(), .bytes = file.block_size(), .excluded = avoided, .writer_host = op.caller_host});
  if (targets.empty()) {
    return Fail(Code::kNoSpace,
                "File {} could not be written: no datanode can take a block of {} bytes. There are {} datanode(s) in "
                "service and {} node(s) are excluded in this operation.",
                PathOf(op.txn, file), file.block_size(), roster->serving_count(), avoided.size());
  }
  TRY_ASSIGN(const uint64_t id, NewBlockId(op.txn));
  pb::StoredBlock block;
  block.set_open(true);
  block.set_generation(op.txn.sequence());
  block.set_issued_generation(block.generation());
  block.mutable_replicas()->Add(targets.begin(), targets.end());
  TRY(SaveBlock(op.txn, *roster, id, block));
  if (draft) {
    op.txn.Put(DraftKey(file.id(), id));
    file.mutable_writer()->set_drafted(file.writer().drafted() + 1);
  } else {
    file.mutable_writer()->set_open_block(id);
  }
  return LocateForWriting(op, *roster, file, id, block);
}

std::optional<NodeId> ChooseSpare(const Roster& roster, const pb::Inode& file, const pb::StoredBlock& block,
                                  const Names& excluded) {
  NodeList avoided = FindNodes(roster, excluded);
  avoided.append_range(block.bad());
  const NodeList holders(block.replicas().begin(), block.replicas().end());
  avoided.append_range(holders);
  const NodeList chosen =
      ChooseTargets(roster, {.count = 1, .bytes = file.block_size(), .holders = holders, .excluded = avoided});
  return chosen.empty() ? std::nullopt : std::optional(chosen.front());
}

void StartWriting(const OpContext& op, pb::Inode& file, uint64_t lease) {
  pb::Inode::Writer& writer = *file.mutable_writer();
  writer.set_lease(lease);
  writer.set_user(op.caller.user());
  writer.set_closed_length(file.length());
  if (!file.is_scratch()) op.txn.Put(keys::Make(keys::Tag::kLease, {file.id()}), keys::Encode(lease));
}

Result<pb::Inode> HeldFile(const OpContext& op, const pb::WriteHandle& handle) {
  TRY_ASSIGN(auto lineage, Lineage(op.txn, handle.inode()));
  if (lineage.empty()) return Fail(Code::kNotFound, "the file (inode {}) was deleted while open", handle.inode());
  const pb::Inode::Writer& writer = lineage.front().writer();
  if (handle.lease() == 0 || writer.lease() != handle.lease() || writer.user() != op.caller.user()) {
    return Fail(Code::kLeaseExpired, "the lease on the file (inode {}) has lapsed or was taken away", handle.inode());
  }
  return std::move(lineage.front());
}

Result<pb::StoredBlock> HeldBlock(const OpContext& op, const pb::Inode& file, uint64_t id) {
  if (file.writer().draft()) {
    TRY_ASSIGN(const auto drafted, op.txn.Get(DraftKey(file.id(), id)));
    TRY_ASSIGN(auto block, FindBlock(op.txn, id));
    if (drafted && block && block->open()) return *std::move(block);
  }
  if (id == 0 || file.writer().open_block() != id) {
    return Fail(Code::kFailedPrecondition, "block {} is not the open block of inode {}", id, file.id());
  }
  return LoadBlock(op.txn, id);
}

Result<void> CheckProgress(const pb::Inode& file, const pb::StoredBlock& stored, const pb::Block& block) {
  if (block.generation() != stored.generation()) {
    return Fail(Code::kFailedPrecondition, "block {} has generation {}, not {}", block.id(), stored.generation(),
                block.generation());
  }
  if (block.length() > file.block_size()) {
    return Fail(Code::kInvalidArgument, "block {} cannot hold {} bytes", block.id(), block.length());
  }
  return {};
}

Result<NodeList> SubsetOfPipeline(const Roster& roster, const pb::StoredBlock& block, const Names& ids) {
  NodeList nodes = FindNodes(roster, ids);
  const auto in_pipeline = [&](NodeId node) { return std::ranges::contains(block.replicas(), node); };
  if (nodes.empty() || !std::ranges::all_of(nodes, in_pipeline)) {
    return Fail(Code::kInvalidArgument, "a block's datanodes must be some of those in its pipeline");
  }
  return nodes;
}

Result<NodeList> CheckWritten(const OpContext& op, const Roster& roster, const pb::Inode& file,
                              const pb::WrittenBlock& written) {
  TRY_ASSIGN(const pb::StoredBlock block, HeldBlock(op, file, written.block().id()));
  TRY(CheckProgress(file, block, written.block()));
  if (written.datanodes().empty()) return NodeList(block.replicas().begin(), block.replicas().end());
  return SubsetOfPipeline(roster, block, written.datanodes());
}

}  // namespace skep::namenode

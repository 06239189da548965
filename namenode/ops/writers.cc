#include <algorithm>

#include "namenode/blocks/block_table.h"
#include "namenode/ops/file_blocks.h"
#include "namenode/ops/held_file.h"
#include "namenode/ops/new_entry.h"
#include "namenode/tree/edit.h"
#include "namenode/tree/inodes.h"
#include "namenode/tree/limits.h"

namespace skep::namenode {
namespace {

// If no block can be placed the writer learns why from AddBlock, and an empty file needs none.
void OfferBlock(const OpContext& op, pb::Inode& file, const Names& excluded, pb::OpenReply& reply) {
  if (auto block = OpenBlock(op, file, excluded, 0)) *reply.mutable_block() = *std::move(block);
}

// No datanode has heard of a block that was never used, so it need not go through the reclaimer.
Result<void> WithdrawOffer(Txn& txn, pb::Inode& file) {
  const uint64_t id = file.writer().open_block();
  if (id == 0) return {};
  TRY_ASSIGN(const pb::StoredBlock block, LoadBlock(txn, id));
  EraseBlock(txn, id, block);
  file.mutable_writer()->clear_open_block();
  return {};
}

Result<void> RequireNoDraft(const pb::Inode& file) {
  if (!file.writer().draft()) return {};
  return Fail(Code::kFailedPrecondition, "inode {} has a draft, whose blocks join it only when published", file.id());
}

// Hadoop's writers name the last good block again when they give up the one after it.
Result<bool> IsLastExtent(const Txn& txn, const pb::Inode& file, const pb::Block& block) {
  if (block.id() == file.writer().open_block() || block.length() == 0 || block.length() > file.length()) return false;
  TRY_ASSIGN(const auto last, FindExtent(txn, file, file.length() - block.length()));
  return last && last->id == block.id();
}

Result<void> FinishBlock(const OpContext& op, pb::Inode& file, const pb::WrittenBlock& written) {
  TRY_ASSIGN(const bool finished, IsLastExtent(op.txn, file, written.block()));
  // One byte only shows a block to readers, which a racing hflush can do before the block has any.
  if (finished && file.writer().flushed() == 1 && file.writer().synced() == 0) file.mutable_writer()->clear_flushed();
  if (finished) return FinishBlock(op, file, {});
  if (written.block().length() < file.writer().flushed()) {
    return Fail(Code::kInvalidArgument, "block {} cannot end at {} bytes, as {} were flushed",
                file.writer().open_block(), written.block().length(), file.writer().flushed());
  }
  const auto roster = op.state.datanodes.roster();
  NodeList holders;
  if (written.block().length() != 0) {
    TRY(RequireNoDraft(file));
    TRY_ASSIGN(holders, CheckWritten(op, *roster, file, written));
  }
  return SealOpenBlock(op.txn, *roster, file, written.block(), holders);
}

pb::StoredBlock WithSpares(pb::StoredBlock block) {
  block.mutable_replicas()->MergeFrom(block.bad());
  return block;
}

// Returns the file's folder.
Result<pb::Inode> RemoveForOverwrite(const OpContext& op, const pb::CreateRequest& request, const Resolved& found) {
  const pb::Inode& old = found.last;
  if (old.is_folder()) return Fail(Code::kAlreadyExists, "{} already exists as a directory", request.path());
  if (!request.overwrite()) return Fail(Code::kAlreadyExists, "{} already exists", request.path());
  if (old.is_scratch()) return Fail(Code::kNotFound, "File does not exist: {}", request.path());
  TRY_ASSIGN(pb::Inode folder, LoadInode(op.txn, found.place.folder));
  TRY(op.caller.Require(old, kWrite));
  TRY(op.caller.RequireUnlink(folder, old));
  TRY(RemoveName(op.txn, old, found.place));
  return folder;
}

}  // namespace

Result<pb::OpenReply> Create(const OpContext& op, const pb::CreateRequest& request) {
  const Options& options = op.state.options;
  const uint32_t replication = op.state.datanodes.roster()->DefaultReplication(
      request.replication() != 0 ? request.replication() : options.replication);
  const uint64_t block_size = request.block_size() != 0 ? request.block_size() : options.block_size;
  TRY(CheckReplication(replication));
  TRY(CheckBlockSize(block_size));
  TRY_ASSIGN(Resolved resolved, Resolve(op.caller, request.path(), Follow::kButLast));
  const std::string name = resolved.exists() ? resolved.place.name : resolved.missing.back();
  pb::NewMode parent_mode = request.mode();
  parent_mode.clear_mode();
  if (request.mode().has_mode()) parent_mode.set_umask(parent_mode.umask() | 022);
  TRY_ASSIGN(const pb::Inode folder, resolved.exists() ? RemoveForOverwrite(op, request, resolved)
                                                       : PrepareParent(op, request.path(), std::move(resolved),
                                                                       request.make_parents(), parent_mode, false));

  pb::Inode file = NewEntry(op, folder, request.mode(), false);
  file.set_replication(replication);
  file.set_block_size(block_size);
  file.set_parent(folder.id());
  pb::OpenReply reply;
  if (request.lease() != 0) {
    StartWriting(op, file, request.lease());
    file.mutable_writer()->set_never_closed(true);
    file.mutable_writer()->set_draft(request.draft());
    if (request.with_block()) OfferBlock(op, file, request.excluded_datanodes(), reply);
  }
  TRY(Link(op.txn, folder.id(), name, file));
  *reply.mutable_status() = StatusOf(file);
  return reply;
}

Result<pb::OpenReply> Append(const OpContext& op, const pb::AppendRequest& request) {
  if (request.lease() == 0) return Fail(Code::kInvalidArgument, "appending needs a lease");
  TRY_ASSIGN(pb::Inode file, ResolveFile(op.caller, request.path(), kWrite));
  if (file.is_scratch()) return Fail(Code::kNotFound, "File does not exist: {}", request.path());
  TRY(RequireClosed(op.txn, file, "append to", request.path()));
  TRY(RequireSettled(file, "append to", request.path()));
  if (!op.caller.IsSuperuser()) DropPrivileges(file);
  StartWriting(op, file, request.lease());
  pb::OpenReply reply;
  if (request.with_block()) OfferBlock(op, file, request.excluded_datanodes(), reply);
  file.set_content_version(op.txn.sequence());
  TRY(SaveFile(op.txn, file, UsageOf(file)));
  *reply.mutable_status() = StatusOf(file);
  return reply;
}

Result<pb::LocatedBlock> AddBlock(const OpContext& op, const pb::AddBlockRequest& request) {
  TRY_ASSIGN(pb::Inode file, HeldFile(op, request.file()));
  const pb::Usage before = UsageOf(file);
  TRY(FinishBlock(op, file, request.previous()));
  OpContext for_writer = op;
  if (!request.writer_host().empty()) for_writer.caller_host = request.writer_host();
  TRY_ASSIGN(pb::LocatedBlock block,
             OpenBlock(for_writer, file, request.excluded_datanodes(), UsageOf(file).space() - before.space()));
  if (file.writer().draft()) {
    PutInode(op.txn, file);
  } else {
    TRY(SaveFile(op.txn, file, before));
  }
  return block;
}

Result<pb::FileStatus> Complete(const OpContext& op, const pb::CompleteRequest& request) {
  TRY_ASSIGN(pb::Inode file, HeldFile(op, request.file()));
  TRY(RequireNoDraft(file));
  const pb::Usage before = UsageOf(file);
  if (!request.has_last()) TRY(WithdrawOffer(op.txn, file));
  TRY(FinishBlock(op, file, request.last()));
  TRY(CloseFile(op.txn, file, before));
  return StatusOf(file);
}

Result<pb::Empty> Sync(const OpContext& op, const pb::SyncRequest& request) {
  TRY_ASSIGN(pb::Inode file, HeldFile(op, request.file()));
  TRY(RequireNoDraft(file));
  pb::Block flushed = request.block();
  const bool named = flushed.id() != 0;
  TRY_ASSIGN(const pb::StoredBlock block, HeldBlock(op, file, named ? flushed.id() : file.writer().open_block()));
  if (!named) flushed.set_generation(block.generation());
  TRY(CheckProgress(file, block, flushed));
  const uint64_t length = flushed.length();
  pb::Inode::Writer& writer = *file.mutable_writer();
  if (length > (request.durable() ? writer.synced() : writer.flushed())) {
    writer.set_flushed(std::max(writer.flushed(), length));
    if (request.durable()) writer.set_synced(length);
    MarkWritten(op.txn, file);
    TRY(SaveFile(op.txn, file, UsageOf(file)));
  }
  return pb::Empty();
}

Result<pb::LocatedBlock> NewGeneration(const OpContext& op, const pb::NewGenerationRequest& request) {
  TRY_ASSIGN(const pb::Inode file, HeldFile(op, request.file()));
  TRY_ASSIGN(pb::StoredBlock block, HeldBlock(op, file, request.block_id()));
  block.set_issued_generation(op.txn.sequence());
  const auto roster = op.state.datanodes.roster();
  const auto spare =
      request.with_spare() ? ChooseSpare(*roster, file, block, request.excluded_datanodes()) : std::nullopt;
  // Until it joins, what it has counts as stale: recovery passes it over, and the healer removes it.
  if (spare) MarkBad(block, *spare);
  TRY(SaveBlock(op.txn, *roster, request.block_id(), block));
  pb::LocatedBlock located = LocateForWriting(op, *roster, file, request.block_id(), block);
  if (spare) *located.add_locations() = roster->Info(*spare);
  return located;
}

Result<pb::Empty> UpdatePipeline(const OpContext& op, const pb::UpdatePipelineRequest& request) {
  TRY_ASSIGN(const pb::Inode file, HeldFile(op, request.file()));
  TRY_ASSIGN(pb::StoredBlock block, HeldBlock(op, file, request.block().id()));
  block.set_generation(block.issued_generation());
  TRY(CheckProgress(file, block, request.block()));
  const auto roster = op.state.datanodes.roster();
  TRY_ASSIGN(const NodeList survivors, SubsetOfPipeline(*roster, WithSpares(block), request.datanodes()));
  for (const NodeId node : NodeList(block.replicas().begin(), block.replicas().end())) MarkBad(block, node);
  for (const NodeId node : survivors) MarkGood(block, node);
  TRY(SaveBlock(op.txn, *roster, request.block().id(), block));
  return pb::Empty();
}

Result<pb::RecoverLeaseReply> RecoverLease(const OpContext& op, const pb::PathRequest& request) {
  TRY_ASSIGN(pb::Inode file, ResolveFile(op.caller, request.path(), 0));
  if (file.writer().user() != op.caller.user()) TRY(op.caller.Require(file, kWrite));
  if (file.has_writer()) TRY(RevokeLease(op.txn, file));
  if (file.has_writer()) op.state.leases.NoteRevoked(file.id());
  pb::RecoverLeaseReply reply;
  reply.set_closed(!file.has_writer());
  return reply;
}

}  // namespace skep::namenode

#pragma once

#include <cstdint>
#include <string>

#include "namenode/blocks/roster.h"
#include "namenode/ops/mutations.h"

// A file under a writer's lease, and the blocks being written for it. The caller saves what these change in `file`.
namespace skep::namenode {

using Names = google::protobuf::RepeatedPtrField<std::string>;

// A datanode that could take the place of one that has left the block's pipeline.
std::optional<NodeId> ChooseSpare(const Roster& roster, const pb::Inode& file, const pb::StoredBlock& block,
                                  const Names& excluded);
void StartWriting(const OpContext& op, pb::Inode& file, uint64_t lease);
// kNotFound if it was deleted, and kLeaseExpired unless the caller holds it.
Result<pb::Inode> HeldFile(const OpContext& op, const pb::WriteHandle& handle);
// The file's open block, or one of its draft's.
Result<pb::StoredBlock> HeldBlock(const OpContext& op, const pb::Inode& file, uint64_t id);

// Changes nothing if it fails for want of room. `unsaved_space` is what the file has gained since it was last saved.
Result<pb::LocatedBlock> OpenBlock(const OpContext& op, pb::Inode& file, const Names& excluded, int64_t unsaved_space);
pb::LocatedBlock LocateForWriting(const OpContext& op, const Roster& roster, const pb::Inode& file, uint64_t id,
                                  const pb::StoredBlock& block);

// These check what a writer reports.
Result<void> CheckProgress(const pb::Inode& file, const pb::StoredBlock& stored, const pb::Block& block);
Result<NodeList> SubsetOfPipeline(const Roster& roster, const pb::StoredBlock& block, const Names& ids);
// Returns the datanodes that hold the block.
Result<NodeList> CheckWritten(const OpContext& op, const Roster& roster, const pb::Inode& file,
                              const pb::WrittenBlock& written);

}  // namespace skep::namenode

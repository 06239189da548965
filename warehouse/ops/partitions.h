#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/path.h"
#include "common/result.h"
#include "warehouse/catalog/table.h"
#include "warehouse/commit/change.h"

// The tables and partitions passed in are from the change's snapshot.
namespace skep::warehouse {

struct NewPartition {
  std::string name;
  std::optional<Path> location;
  std::optional<pb::PartitionRecord> record = {};  // Without it, NewPartitionRecord.
};

// The record of a partition that is made now.
pb::PartitionRecord NewPartitionRecord(const pb::Table& table);

// Writes a partition's record, and claims `location` unless that is its default one. It must have no claim yet.
Result<void> PutPartition(Change& change, const pb::Table& table, const std::string& name, const Path& location,
                          pb::PartitionRecord record);

// Makes the folders that are missing, and adopts the others with their files.
Result<void> AddPartitions(Change& change, const pb::Table& table, std::span<const NewPartition> partitions,
                           bool if_not_exists);

// Treats the files as DropTable does. The partitions must all differ.
Result<void> DropPartitions(Change& change, const pb::Table& table, std::span<const Partition> partitions, bool purge);

// Gives a partition another location or storage, which only the owner may, or other properties. No files move.
Result<void> UpdatePartition(Change& change, const pb::Table& table, const Partition& before, const Partition& after,
                             Formats allowed = Formats::kOwn);

// Makes it the partition `name` of `target`, which may be the same table. The folder goes along if both tables own
// their data, it is at its default location, and nothing else points there.
Result<void> MovePartition(Change& change, const pb::Table& table, const Partition& partition, const pb::Table& target,
                           const std::string& name);

}  // namespace skep::warehouse

#include "warehouse/ops/partitions.h"

#include <algorithm>
#include <set>

#include "warehouse/catalog/records.h"
#include "warehouse/commit/ownership.h"
#include "warehouse/ops/facts.h"
#include "warehouse/ops/folders.h"

namespace skep::warehouse {
namespace {

Result<Path> DefaultPartitionFolder(const pb::Table& table, const std::string& name) {
  TRY_ASSIGN(Partition partition, MakePartition(table, name, {}));
  return std::move(partition.location);
}

Result<void> ErasePartition(Change& change, const pb::Table& table, const Partition& partition) {
  change.Delete(PartitionKey(table.id(), partition.name));
  ForgetPartition(change, table, partition.name);
  if (partition.record.location().empty()) return {};
  return change.claims().Remove(partition.location, ClaimOf(table, partition.name));
}

// With its last month, the folder of a year goes too.
Result<void> RemoveEmptiedParents(Change& change, const pb::Table& table, std::set<Path> folders) {
  for (int level = 1; level < table.partition_keys_size(); ++level) {
    std::set<Path> parents;
    for (const Path& folder : folders) {
      if (change.IsGone(folder)) parents.insert(folder.Parent());
    }
    std::vector<Path> unclaimed;
    for (const Path& parent : parents) {
      TRY_ASSIGN(const auto claims, change.claims().Overlapping(parent));
      const auto is_here = [&](const PlacedClaim& placed) { return placed.folder == parent; };
      if (std::ranges::none_of(claims, is_here)) unclaimed.push_back(parent);
    }
    TRY(change.RemoveIfEmptied(unclaimed));
    folders = std::move(parents);
  }
  return {};
}

}  // namespace

pb::PartitionRecord NewPartitionRecord(const pb::Table& table) {
  pb::PartitionRecord record;
  *record.mutable_storage() = table.storage();
  record.set_create_time(NowNanos());
  return record;
}

Result<void> PutPartition(Change& change, const pb::Table& table, const std::string& name, const Path& location,
                          pb::PartitionRecord record) {
  TRY_ASSIGN(const Path usual, DefaultPartitionFolder(table, name));
  record.clear_location();
  if (location != usual) {
    record.set_location(location.str());
    TRY(change.claims().Add(location, ClaimOf(table, name)));
  }
  change.Put(PartitionKey(table.id(), name), record);
  return {};
}

Result<void> AddPartitions(Change& change, const pb::Table& table, std::span<const NewPartition> partitions,
                           bool if_not_exists) {
  TRY(RequireWriter(change.cluster(), table));
  std::vector<std::string> names;
  std::vector<Path> folders;
  for (const NewPartition& partition : partitions) {
    names.push_back(partition.name);
    TRY_ASSIGN(Path folder, partition.location ? *partition.location : DefaultPartitionFolder(table, partition.name));
    folders.push_back(std::move(folder));
  }
  TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(table, names));
  TRY_ASSIGN(const auto seen, change.snapshot().Stat(folders));
  TRY_ASSIGN(const auto mode, PartitionFolderMode(change, table));
  TRY_ASSIGN(const Path location, Path::Parse(table.location()));
  TRY(change.claims().Load(location));

  std::set<std::string_view> added;
  for (size_t i = 0; i < names.size(); ++i) {
    if (existing[i] || !added.insert(names[i]).second) {
      if (if_not_exists) continue;
      return Fail(Code::kAlreadyExists, "{} already exists", Describe(table, names[i]));
    }
    TRY(AdoptFolder(change, folders[i], seen[i], AccessNeededBy(table),
                    location.Contains(folders[i]) ? mode : std::nullopt));
    TRY(PutPartition(change, table, names[i], folders[i], partitions[i].record.value_or(NewPartitionRecord(table))));
  }
  return {};
}

Result<void> DropPartitions(Change& change, const pb::Table& table, std::span<const Partition> partitions, bool purge) {
  TRY(RequireWriter(change.cluster(), table));
  TRY_ASSIGN(const Path location, Path::Parse(table.location()));
  TRY(change.claims().Load(location));
  std::set<std::string> leaving;
  std::set<Path> usual_folders;
  std::vector<Path> folders;
  for (const Partition& partition : partitions) {
    TRY(ErasePartition(change, table, partition));
    leaving.insert(partition.name);
    folders.push_back(partition.location);
    if (partition.record.location().empty()) usual_folders.insert(partition.location);
  }
  if (!OwnsData(table)) return {};

  TRY(DiscardFolders(change, table, std::move(folders), purge,
                     [&](const Path& folder) { return ReasonToKeep(change, table, folder, leaving); }));
  return RemoveEmptiedParents(change, table, std::move(usual_folders));
}

Result<void> UpdatePartition(Change& change, const pb::Table& table, const Partition& before, const Partition& after,
                             Formats allowed) {
  const bool same_rows = after.location == before.location &&
                         after.record.storage().SerializeAsString() == before.record.storage().SerializeAsString();
  if (!same_rows || !RequireWriter(change.cluster(), table)) TRY(RequireOwner(change, table));
  TRY(CheckFormat(table, after.record.storage(), allowed));
  if (after.location == before.location) {
    change.Put(PartitionKey(table.id(), after.name), after.record);
    return {};
  }
  TRY(AdoptFolder(change, after.location, AccessNeededBy(table)));
  TRY(ErasePartition(change, table, before));
  return PutPartition(change, table, after.name, after.location, after.record);
}

Result<void> MovePartition(Change& change, const pb::Table& table, const Partition& partition, const pb::Table& target,
                           const std::string& name) {
  TRY(RequireWriter(change.cluster(), table));
  TRY(RequireWriter(change.cluster(), target));
  TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(target, std::span(&name, 1)));
  if (existing.front()) return Fail(Code::kAlreadyExists, "{} already exists", Describe(target, name));
  TRY(ErasePartition(change, table, partition));
  TRY(CopyFacts(change, table, partition.name, target, name));

  if (OwnsData(table) && OwnsData(target) && partition.record.location().empty()) {
    TRY_ASSIGN(const auto reason, ReasonToKeep(change, table, partition.location, {partition.name}));
    if (!reason) {
      TRY_ASSIGN(const Path folder, DefaultPartitionFolder(target, name));
      TRY_ASSIGN(const auto mode, PartitionFolderMode(change, target));
      TRY(MoveFolder(change, partition.location, folder, mode));
      return PutPartition(change, target, name, folder, partition.record);
    }
    change.Notice(Format("the files stay in {}: {}", partition.location, *reason));
  }
  TRY(AdoptFolder(change, partition.location, AccessNeededBy(target)));
  return PutPartition(change, target, name, partition.location, partition.record);
}

}  // namespace skep::warehouse

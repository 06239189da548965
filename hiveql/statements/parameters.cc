#include "hiveql/statements/parameters.h"

#include "warehouse/catalog/system_tables.h"

namespace skep::hiveql {

using warehouse::Partition;

Result<std::optional<std::vector<warehouse::PartitionFacts>>> VisibleFacts(warehouse::Snapshot& snapshot,
                                                                           const pb::Table& table,
                                                                           const std::optional<Partition>& partition) {
  if (table.kind() == pb::Table::VIEW || warehouse::IsSystemTable(table)) return std::nullopt;
  if (HasCode(warehouse::FormatOf(table, table.storage()), Code::kUnsupported)) return std::nullopt;
  TRY_ASSIGN(const std::vector<Partition> partitions, partition ? std::vector{*partition} : snapshot.Partitions(table));
  const auto files = snapshot.Files(partitions);
  if (HasCode(files, Code::kPermissionDenied)) return std::nullopt;
  TRY(files);
  return warehouse::ReadFacts(snapshot, table, partitions, *files);
}

Result<warehouse::Properties> Parameters(warehouse::Snapshot& snapshot, const pb::Table& table,
                                         const std::optional<Partition>& partition) {
  warehouse::Properties parameters = partition ? warehouse::Properties() : warehouse::ShownProperties(table);
  TRY_ASSIGN(const auto facts, VisibleFacts(snapshot, table, partition));
  if (!facts) return parameters;
  const auto set = [&](std::string_view key, uint64_t count) {
    warehouse::SetProperty(parameters, key, std::to_string(count));
  };
  uint64_t files = 0;
  uint64_t bytes = 0;
  for (const warehouse::PartitionFacts& one : *facts) {
    files += one.buckets.size();
    bytes += one.bytes;
  }
  set("numFiles", files);
  set("totalSize", bytes);
  if (!partition && !table.partition_keys().empty()) set("numPartitions", facts->size());
  if (const auto rows = warehouse::TotalRows(*facts)) {
    set("numRows", *rows);
    warehouse::SetProperty(parameters, "COLUMN_STATS_ACCURATE", R"({"BASIC_STATS":"true"})");
  }
  return parameters;
}

}  // namespace skep::hiveql

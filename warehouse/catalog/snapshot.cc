#include "warehouse/catalog/snapshot.h"

#include <algorithm>

#include "client/file_system.h"
#include "common/fault.h"
#include "common/text.h"
#include "warehouse/catalog/records.h"
#include "warehouse/catalog/system_tables.h"

namespace skep::warehouse {
namespace {

Result<std::vector<std::string>> NamesUnder(RecordReader& records, const std::string& prefix) {
  TRY_ASSIGN(const auto found, records.Scan(prefix));
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const pb::Record& record : found) names.emplace_back(record.key().substr(prefix.size()));
  return names;
}

std::string Suggestion(std::string_view name, std::span<const std::string> names) {
  const auto nearest = NearestName(name, names);
  return nearest ? "; did you mean " + *nearest + "?" : "";
}

Result<Partition> DecodePartition(const pb::Table& table, std::string name, const pb::Record& record) {
  pb::PartitionRecord partition;
  TRY(DecodeRecord(record, partition));
  return MakePartition(table, std::move(name), std::move(partition));
}

DataFile AsLastClosed(std::string path, pb::FileStatus status) {
  if (status.open()) {
    auto& blocks = *status.mutable_blocks();
    while (!blocks.empty() && blocks.rbegin()->offset() >= status.closed_length()) blocks.RemoveLast();
    status.set_length(status.closed_length());
  }
  return {std::move(path), std::move(status)};
}

// Their names hold values of the table's rows.
Result<void> CheckMayListPartitions(FileSystem& cluster, const pb::Table& table) {
  constexpr uint32_t kReadAccess = 4;
  if (cluster.identity().superuser || cluster.user() == table.owner()) return {};
  const Result<void> access = Path::Parse(table.location()).and_then([&](const Path& folder) {
    return cluster.CheckAccess(folder, kReadAccess);
  });
  return HasCode(access, Code::kNotFound) ? Result<void>() : access;
}

}  // namespace

bool IsDataName(std::string_view name) {
  return !name.starts_with('_') && !name.starts_with('.') && !name.ends_with("._COPYING_");
}

bool IsData(const pb::FileStatus& entry) { return IsDataName(entry.name()) && !entry.never_closed(); }

Result<Snapshot> Snapshot::Open(FileSystem& cluster) {
  TRY_ASSIGN(Pin pin, cluster.CreatePin());
  TRY(FaultPoint("warehouse.pinned"));
  return Snapshot(std::make_unique<RecordReader>(cluster, std::move(pin)));
}

Snapshot::Snapshot(std::unique_ptr<RecordReader> records) : records_(std::move(records)) {}
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

void Snapshot::AddTemporaryTable(pb::Table table) {
  std::pair<std::string, std::string> name(table.database(), table.name());
  table.set_temporary(true);
  temporary_tables_[name] = std::move(table);
}

void Snapshot::Substitute(const Path& location, std::vector<Path> files) { substitutes_[location] = std::move(files); }

Result<std::optional<pb::Database>> Snapshot::FindDatabase(std::string_view name) {
  pb::Database database;
  TRY_ASSIGN(const bool found, records_->Get(DatabaseKey(name), database));
  if (found) return database;
  database.set_name(name);
  if (name == kSystemDatabase) return database;
  if (name != kDefaultDatabase) return std::nullopt;
  database.set_location(kWarehouseFolder);
  database.set_comment("Default Hive database");
  return database;
}

Result<pb::Database> Snapshot::GetDatabase(std::string_view name) {
  TRY_ASSIGN(auto database, FindDatabase(name));
  if (database) return *std::move(database);
  TRY_ASSIGN(const auto names, DatabaseNames());
  return Fail(Code::kNotFound, "database {} does not exist{}", name, Suggestion(name, names));
}

Result<std::vector<std::string>> Snapshot::DatabaseNames() {
  TRY_ASSIGN(auto names, NamesUnder(*records_, DatabaseKey("")));
  const auto place = std::ranges::lower_bound(names, kDefaultDatabase);
  if (place == names.end() || *place != kDefaultDatabase) names.emplace(place, kDefaultDatabase);
  return names;
}

Result<std::optional<pb::Table>> Snapshot::FindTable(std::string_view database, std::string_view name) {
  const auto temporary = temporary_tables_.find({std::string(database), std::string(name)});
  if (temporary != temporary_tables_.end()) return temporary->second;
  if (database == kSystemDatabase) return FindSystemTable(name);
  pb::Table table;
  TRY_ASSIGN(const bool found, records_->Get(TableKey(database, name), table));
  if (!found) return std::nullopt;
  return table;
}

Result<pb::Table> Snapshot::GetTable(std::string_view database, std::string_view name) {
  TRY_ASSIGN(auto table, FindTable(database, name));
  if (table) return *std::move(table);
  TRY(GetDatabase(database));
  TRY_ASSIGN(const auto names, TableNames(database));
  return Fail(Code::kNotFound, "table {}.{} does not exist{}", database, name, Suggestion(name, names));
}

Result<std::vector<std::string>> Snapshot::TableNames(std::string_view database) {
  TRY_ASSIGN(auto names,
             database == kSystemDatabase ? SystemTableNames() : NamesUnder(*records_, TableKey(database, "")));
  for (const auto& [key, table] : temporary_tables_) {
    if (key.first != database) continue;
    const auto place = std::ranges::lower_bound(names, key.second);
    if (place == names.end() || *place != key.second) names.insert(place, key.second);
  }
  return names;
}

Result<std::vector<Partition>> Snapshot::Partitions(const pb::Table& table, std::span<const PartitionValue> leading) {
  std::vector<Partition> partitions;
  const auto name = PartitionName(table, leading);
  if (!name) return partitions;  // No partition can have so long a name.
  if (std::ssize(leading) == table.partition_keys_size()) {
    TRY_ASSIGN(auto found, FindPartitions(table, std::span(&*name, 1)));
    if (found.front()) partitions.push_back(*std::move(found.front()));
    return partitions;
  }
  TRY(CheckMayListPartitions(records_->cluster(), table));
  TRY_ASSIGN(const auto records, records_->Scan(PartitionKey(table.id(), leading.empty() ? "" : *name + '/')));
  const size_t name_start = PartitionKey(table.id(), "").size();
  partitions.reserve(records.size());
  for (const pb::Record& record : records) {
    TRY_ASSIGN(Partition partition, DecodePartition(table, std::string(record.key().substr(name_start)), record));
    partitions.push_back(std::move(partition));
  }
  return partitions;
}

Result<std::vector<std::optional<Partition>>> Snapshot::FindPartitions(const pb::Table& table,
                                                                       std::span<const std::string> names) {
  std::vector<std::optional<Partition>> partitions(names.size());
  if (table.partition_keys().empty()) {
    pb::PartitionRecord whole;
    *whole.mutable_storage() = table.storage();
    whole.set_create_time(table.create_time());
    TRY_ASSIGN(const Partition partition, MakePartition(table, "", std::move(whole)));
    std::ranges::fill(partitions, partition);
    return partitions;
  }
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back(PartitionKey(table.id(), name));
  TRY_ASSIGN(const auto records, records_->Get(keys));
  for (size_t i = 0; i < names.size(); ++i) {
    if (records[i].version() == 0) continue;
    TRY_ASSIGN(partitions[i], DecodePartition(table, names[i], records[i]));
  }
  return partitions;
}

Result<std::vector<std::vector<DataFile>>> Snapshot::Files(std::span<const Partition> partitions) {
  // One level of the partitions' trees, with the partition that each path belongs to.
  struct Level {
    std::vector<Path> paths;
    std::vector<size_t> owners;
  };
  Level level;
  for (size_t i = 0; i < partitions.size(); ++i) {
    const auto substitute = substitutes_.find(partitions[i].location);
    if (substitute == substitutes_.end()) {
      level.paths.push_back(partitions[i].location);
    } else {
      level.paths.insert(level.paths.end(), substitute->second.begin(), substitute->second.end());
    }
    level.owners.resize(level.paths.size(), i);
  }

  std::vector<std::vector<DataFile>> files(partitions.size());
  const ListOptions options{.pin = &records_->pin(), .with_blocks = true, .skip_hidden = true};
  while (!level.paths.empty()) {
    TRY_ASSIGN(auto listings, records_->cluster().ListMany(level.paths, options));
    Level next;
    for (size_t i = 0; i < listings.size(); ++i) {
      pb::FolderListing& listing = listings[i];
      std::vector<DataFile>& found = files[level.owners[i]];
      if (listing.has_status() && !listing.status().is_folder() && !listing.status().never_closed()) {
        found.push_back(AsLastClosed(level.paths[i].str(), std::move(*listing.mutable_status())));
      }
      for (pb::FileStatus& entry : *listing.mutable_entries()) {
        if (!IsData(entry)) continue;
        TRY_ASSIGN(Path path, level.paths[i].Child(entry.name()));
        if (entry.is_folder()) {
          next.paths.push_back(std::move(path));
          next.owners.push_back(level.owners[i]);
        } else {
          found.push_back(AsLastClosed(path.str(), std::move(entry)));
        }
      }
    }
    level = std::move(next);
  }
  return files;
}

Result<std::optional<pb::FileStatus>> Snapshot::Stat(const Path& path) {
  TRY_ASSIGN(const auto listings, Stat(std::span(&path, 1)));
  if (!listings.front().has_status()) return std::nullopt;
  return listings.front().status();
}

Result<std::vector<pb::FolderListing>> Snapshot::Stat(std::span<const Path> paths) {
  return records_->cluster().ListMany(paths, {.pin = &records_->pin(), .without_entries = true});
}

Result<std::vector<pb::FolderListing>> Snapshot::List(std::span<const Path> paths) {
  return records_->cluster().ListMany(paths, {.pin = &records_->pin()});
}

}  // namespace skep::warehouse

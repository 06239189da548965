#include "warehouse/catalog/system_tables.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "warehouse/catalog/fingerprint.h"
#include "warehouse/catalog/records.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

using Rows = std::vector<TextRow>;

// Hive's ids are positive BIGINTs. A table's id also stands for its columns, and with a partition's for their storage.
std::string Id(uint64_t bits) { return std::to_string(bits >> 1U); }
std::string IdOf(const pb::Table& table, std::string_view partition = {}) {
  return Id(partition.empty() ? table.id() : TextStamp(PartitionKey(table.id(), partition)));
}

std::string Seconds(int64_t nanos) { return std::to_string(nanos / kNanosPerSecond); }

std::optional<std::string> OrNull(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(std::string(text));
}

Result<void> AddDatabases(Snapshot& snapshot, Rows& rows) {
  TRY_ASSIGN(const auto names, snapshot.DatabaseNames());
  for (const std::string& name : names) {
    TRY_ASSIGN(const pb::Database database, snapshot.GetDatabase(name));
    const auto owner = OrNull(database.owner());
    rows.push_back(
        {Id(TextStamp(name)), OrNull(database.location()), name, owner.value_or("public"), owner ? "USER" : "ROLE"});
  }
  return {};
}

template <Result<void> (*Add)(Snapshot&, const pb::Table&, Rows&)>
Result<void> ForEachTable(Snapshot& snapshot, Rows& rows) {
  TRY_ASSIGN(const auto records, snapshot.records().Scan(std::string(kTableKeyPrefix)));
  for (const pb::Record& record : records) {
    pb::Table table;
    TRY(DecodeRecord(record, table));
    TRY(Add(snapshot, table, rows));
  }
  return {};
}

Result<void> AddTable(Snapshot& /*snapshot*/, const pb::Table& table, Rows& rows) {
  rows.push_back({IdOf(table), Seconds(table.create_time()), Id(TextStamp(table.database())), "0",
                  OrNull(table.owner()), "0", IdOf(table), OrNull(table.name()), TableType(table),
                  OrNull(table.view_expanded_text()), OrNull(table.view_text()), "false"});
  return {};
}

void AddColumns(const pb::Table& table, const TableColumns& columns, Rows& rows) {
  for (int i = 0; const pb::TableColumn& column : columns) {
    rows.push_back(
        {IdOf(table), OrNull(column.comment()), OrNull(column.name()), OrNull(column.type()), std::to_string(i++)});
  }
}

Result<void> AddStoredColumns(Snapshot& /*snapshot*/, const pb::Table& table, Rows& rows) {
  AddColumns(table, table.columns(), rows);
  return {};
}

Result<void> AddPartitionKeys(Snapshot& /*snapshot*/, const pb::Table& table, Rows& rows) {
  AddColumns(table, table.partition_keys(), rows);
  return {};
}

Result<void> AddProperties(Snapshot& /*snapshot*/, const pb::Table& table, Rows& rows) {
  for (const pb::Property& property : ShownProperties(table)) {
    rows.push_back({IdOf(table), std::string(property.key()), std::string(property.value())});
  }
  return {};
}

Result<std::vector<Partition>> NamedPartitions(Snapshot& snapshot, const pb::Table& table) {
  if (table.partition_keys().empty()) return {};
  Result<std::vector<Partition>> partitions = snapshot.Partitions(table);
  if (HasCode(partitions, Code::kPermissionDenied)) return {};
  return partitions;
}

Result<void> AddPartitions(Snapshot& snapshot, const pb::Table& table, Rows& rows) {
  TRY_ASSIGN(const auto partitions, NamedPartitions(snapshot, table));
  for (const Partition& partition : partitions) {
    const std::string id = IdOf(table, partition.name);
    rows.push_back({id, Seconds(partition.record.create_time()), "0", partition.name, id, IdOf(table)});
  }
  return {};
}

Result<void> AddStorage(Snapshot& snapshot, const pb::Table& table, Rows& rows) {
  const auto add = [&](const std::string& id, const pb::TableStorage& storage, std::string_view location) {
    rows.push_back({id, IdOf(table), OrNull(storage.input_format()), "false",
                    table.skew().as_directories() ? "true" : "false", OrNull(location),
                    table.has_buckets() ? std::to_string(table.buckets().count()) : "-1",
                    OrNull(storage.output_format()), id});
  };
  add(IdOf(table), table.storage(), table.location());
  TRY_ASSIGN(const auto partitions, NamedPartitions(snapshot, table));
  for (const Partition& partition : partitions) {
    add(IdOf(table, partition.name), partition.record.storage(), partition.location.str());
  }
  return {};
}

Result<void> AddSerdes(Snapshot& snapshot, const pb::Table& table, Rows& rows) {
  rows.push_back({IdOf(table), std::nullopt, OrNull(table.storage().serde())});
  TRY_ASSIGN(const auto partitions, NamedPartitions(snapshot, table));
  for (const Partition& partition : partitions) {
    rows.push_back({IdOf(table, partition.name), std::nullopt, OrNull(partition.record.storage().serde())});
  }
  return {};
}

struct SystemTable {
  std::string_view name;
  std::string_view columns;
  Result<void> (*add_rows)(Snapshot&, Rows&);
};

constexpr auto kTables = std::to_array<SystemTable>({
    {"columns_v2", "cd_id:bigint comment:string column_name:string type_name:string integer_idx:int",
     ForEachTable<AddStoredColumns>},
    {"dbs", "db_id:bigint db_location_uri:string name:string owner_name:string owner_type:string", AddDatabases},
    {"partition_keys", "tbl_id:bigint pkey_comment:string pkey_name:string pkey_type:string integer_idx:int",
     ForEachTable<AddPartitionKeys>},
    {"partitions", "part_id:bigint create_time:int last_access_time:int part_name:string sd_id:bigint tbl_id:bigint",
     ForEachTable<AddPartitions>},
    {"sds",
     "sd_id:bigint cd_id:bigint input_format:string is_compressed:boolean is_storedassubdirectories:boolean "
     "location:string num_buckets:int output_format:string serde_id:bigint",
     ForEachTable<AddStorage>},
    {"serdes", "serde_id:bigint name:string slib:string", ForEachTable<AddSerdes>},
    {"table_params", "tbl_id:bigint param_key:string param_value:string", ForEachTable<AddProperties>},
    {"tbls",
     "tbl_id:bigint create_time:int db_id:bigint last_access_time:int owner:string retention:int sd_id:bigint "
     "tbl_name:string tbl_type:string view_expanded_text:string view_original_text:string is_rewrite_enabled:boolean",
     ForEachTable<AddTable>},
});

}  // namespace

bool IsSystemTable(const pb::Table& table) { return table.database() == kSystemDatabase && !table.temporary(); }

Result<void> RequireNotSystem(std::string_view database) {
  if (database != kSystemDatabase) return {};
  return Fail(Code::kPermissionDenied, "database {} shows the catalog, and can only be queried", database);
}

std::vector<std::string> SystemTableNames() {
  std::vector<std::string> names(kTables.size());
  std::ranges::transform(kTables, names.begin(), &SystemTable::name);
  return names;
}

std::optional<pb::Table> FindSystemTable(std::string_view name) {
  const auto* const found = std::ranges::find(kTables, name, &SystemTable::name);
  if (found == kTables.end()) return std::nullopt;
  pb::Table table;
  table.set_database(kSystemDatabase);
  table.set_name(name);
  table.set_kind(pb::Table::EXTERNAL);
  for (const std::string_view text : Split(found->columns, ' ')) {
    const auto parts = Split(text, ':');
    pb::TableColumn& column = *table.add_columns();
    column.set_name(parts.front());
    column.set_type(parts.back());
  }
  return table;
}

Result<std::vector<TextRow>> SystemRows(Snapshot& snapshot, const pb::Table& table) {
  const auto* const found = std::ranges::find(kTables, table.name(), &SystemTable::name);
  CHECK(found != kTables.end());
  Rows rows;
  TRY(found->add_rows(snapshot, rows));
  return rows;
}

}  // namespace skep::warehouse

#include "hiveql/statements/resolve.h"

#include <algorithm>

#include "client/file_system.h"
#include "common/text.h"
#include "hiveql/statements/user_code.h"
#include "warehouse/catalog/system_tables.h"
#include "warehouse/catalog/temporary_tables.h"
#include "warehouse/ops/folders.h"

namespace skep::hiveql {
namespace {

using warehouse::Partition;
using warehouse::PartitionValue;
using warehouse::PartitionValues;
using warehouse::Snapshot;

// One entry of a PARTITION clause, bound to its table.
struct BoundKey {
  const ast::PartitionKey* written;
  int index;
  warehouse::Type type;
  PartitionValue value;
};

std::string KeyList(const pb::Table& table) {
  std::vector<std::string> names;
  for (const pb::TableColumn& key : table.partition_keys()) names.emplace_back(key.name());
  return Join(names, ", ");
}

Result<std::vector<BoundKey>> Bind(const ast::PartitionSpec& spec, const pb::Table& table, bool allow_dynamic) {
  std::vector<BoundKey> bound;
  for (const ast::PartitionKey& key : spec) {
    const Position& position = key.key.position;
    if (table.partition_keys().empty()) {
      return FailAt(position, Code::kInvalidArgument, "{} is not partitioned", warehouse::Describe(table));
    }
    const auto index = warehouse::FindColumn(table.partition_keys(), key.key.text);
    if (!index) {
      return FailAt(position, Code::kInvalidArgument, "{} is not a partition key of {}, which has: {}", key.key.text,
                    warehouse::Describe(table), KeyList(table));
    }
    if (!key.value && !allow_dynamic) {
      return FailAt(position, Code::kInvalidArgument, "partition key {} needs a value", key.key.text);
    }
    TRY_ASSIGN(warehouse::Type type, warehouse::ParseType(table.partition_keys(*index).type()));
    TRY_ASSIGN(PartitionValue value, At(position, WithContext(NormalizePartitionValue(key.value.value_or(""), type),
                                                              "partition key " + key.key.text)));
    bound.push_back({&key, *index, std::move(type), std::move(value)});
  }
  return bound;
}

// Each of the table's keys exactly once, in the table's order.
Result<std::vector<BoundKey>> BindAll(const ast::PartitionSpec& spec, const pb::Table& table, const Position& position,
                                      bool allow_dynamic) {
  TRY_ASSIGN(auto bound, Bind(spec, table, allow_dynamic));
  std::ranges::stable_sort(bound, {}, &BoundKey::index);
  const auto repeated = std::ranges::adjacent_find(bound, {}, &BoundKey::index);
  if (repeated != bound.end()) {
    const ast::Name& key = std::next(repeated)->written->key;
    return FailAt(key.position, Code::kInvalidArgument, "partition key {} is given twice", key.text);
  }
  if (std::ssize(bound) != table.partition_keys_size()) {
    return FailAt(position, Code::kInvalidArgument, "{} needs a PARTITION clause with all of its keys: {}",
                  warehouse::Describe(table), KeyList(table));
  }
  return bound;
}

bool Passes(const PartitionValue& value, const BoundKey& key) {
  const std::string& comparison = key.written->comparison;
  if (comparison == "=") return value == key.value;
  if (comparison == "<>") return value != key.value && (value || !key.value);
  if (!value || !key.value) return false;
  const auto order = warehouse::ComparePartitionValues(*value, *key.value, key.type);
  return (order < 0 && comparison.starts_with('<')) || (order > 0 && comparison.starts_with('>')) ||
         (order == 0 && comparison.ends_with('='));
}

}  // namespace

Result<Snapshot> OpenSnapshot(StatementContext& context) {
  TRY_ASSIGN(Snapshot snapshot, Snapshot::Open(context.fs));
  context.temporary_tables.ShowIn(snapshot);
  return snapshot;
}

PlanContext PlanningOn(Snapshot& snapshot, const StatementContext& context) {
  return {.snapshot = snapshot,
          .settings = context.settings,
          .database = context.database,
          .user = context.fs.user(),
          .code = &context.code,
          .read_file = [&context](const std::string& source) { return ReadResource(source, context); }};
}

Result<void> Commit(StatementContext& context, const std::function<Result<void>(warehouse::Change&)>& build) {
  TRY_ASSIGN(const auto notices, warehouse::Change::Commit(context.fs, build));
  for (const std::string& notice : notices) context.client.Notice(notice);
  return {};
}

const std::string& DatabaseOf(const ast::TableName& name, const StatementContext& context) {
  return name.database.empty() ? context.database : name.database;
}

Result<pb::Table> ResolveTableOrView(const ast::TableName& name, Snapshot& snapshot, const StatementContext& context) {
  const std::string& database = DatabaseOf(name, context);
  if (const pb::Table* temporary = context.temporary_tables.Find(database, name.name)) return *temporary;
  return At(name.position, snapshot.GetTable(database, name.name));
}

Result<pb::Table> ResolveTable(const ast::TableName& name, Snapshot& snapshot, const StatementContext& context) {
  TRY_ASSIGN(pb::Table table, ResolveTableOrView(name, snapshot, context));
  if (table.kind() == pb::Table::VIEW) {
    return FailAt(name.position, Code::kInvalidArgument, "{} is a view, and this statement needs a table",
                  warehouse::QualifiedName(table));
  }
  if (warehouse::IsSystemTable(table)) TRY(At(name.position, warehouse::RequireNotSystem(table.database())));
  return table;
}

Result<Path> ResolveFolder(std::string_view text, const StatementContext& context) {
  return warehouse::ResolveFolder(context.fs, text);
}

bool MayBeMissing(bool if_exists, const StatementContext& context) {
  return if_exists || context.settings.Bool("hive.exec.drop.ignorenonexistent");
}

Result<PartitionValues> ResolveStaticValues(const ast::PartitionSpec& spec, const pb::Table& table,
                                            const Position& position, const Settings& settings) {
  PartitionValues values;
  if (!spec.empty()) {
    TRY_ASSIGN(const auto keys, BindAll(spec, table, position, /*allow_dynamic=*/true));
    const ast::PartitionKey* last_dynamic = nullptr;
    for (const BoundKey& key : keys) {
      const ast::Name& name = key.written->key;
      if (last_dynamic != nullptr && key.written->value) {
        return FailAt(name.position, Code::kInvalidArgument, "the static key {} cannot be below the dynamic key {}",
                      name.text, last_dynamic->key.text);
      }
      // Otherwise the query's last columns would go to other keys than the clause suggests.
      if (last_dynamic != nullptr && key.written < last_dynamic) {
        return FailAt(name.position, Code::kInvalidArgument, "dynamic keys must come in the table's order: {}",
                      KeyList(table));
      }
      if (key.written->value) {
        values.push_back(key.value);
      } else {
        last_dynamic = key.written;
      }
    }
  }
  if (std::ssize(values) == table.partition_keys_size()) return values;
  if (!settings.Bool("hive.exec.dynamic.partition")) {
    return FailAt(position, Code::kFailedPrecondition,
                  "dynamic partitions are turned off; SET hive.exec.dynamic.partition=true, or give a value for: {}",
                  KeyList(table));
  }
  if (values.empty() && settings.Choice("hive.exec.dynamic.partition.mode") == "strict") {
    return FailAt(position, Code::kFailedPrecondition,
                  "dynamic partition strict mode needs a value for the first key, {}; to let the query give every key, "
                  "SET hive.exec.dynamic.partition.mode=nonstrict",
                  table.partition_keys(0).name());
  }
  return values;
}

Result<std::string> ResolvePartitionName(const ast::PartitionSpec& spec, const pb::Table& table,
                                         const Position& position) {
  TRY_ASSIGN(const auto keys, BindAll(spec, table, position, /*allow_dynamic=*/false));
  PartitionValues values;
  for (const BoundKey& key : keys) values.push_back(key.value);
  return At(position, warehouse::PartitionName(table, values));
}

Result<Partition> ResolvePartition(const ast::PartitionSpec& spec, const pb::Table& table, const Position& position,
                                   Snapshot& snapshot) {
  TRY_ASSIGN(const std::string name, ResolvePartitionName(spec, table, position));
  TRY_ASSIGN(auto found, snapshot.FindPartitions(table, std::span(&name, 1)));
  if (!found.front()) return NoSuchPartition(spec, table);
  return *std::move(found.front());
}

Result<std::vector<Partition>> MatchPartitions(const ast::PartitionSpec& spec, const pb::Table& table,
                                               Snapshot& snapshot) {
  TRY_ASSIGN(auto keys, Bind(spec, table, /*allow_dynamic=*/false));
  std::ranges::stable_sort(keys, {}, &BoundKey::index);
  PartitionValues leading;
  for (const BoundKey& key : keys) {
    if (key.index == std::ssize(leading) && key.written->comparison == "=") leading.push_back(key.value);
  }
  TRY_ASSIGN(auto partitions, snapshot.Partitions(table, leading));
  std::erase_if(partitions, [&](const Partition& partition) {
    return !std::ranges::all_of(keys, [&](const BoundKey& key) { return Passes(partition.values[key.index], key); });
  });
  return partitions;
}

Result<std::vector<Partition>> RequirePartitions(ast::PartitionSpec spec, const pb::Table& table, Snapshot& snapshot) {
  TRY(Bind(spec, table, /*allow_dynamic=*/true));
  std::erase_if(spec, [](const ast::PartitionKey& key) { return !key.value; });
  TRY_ASSIGN(auto partitions, MatchPartitions(spec, table, snapshot));
  if (partitions.empty() && !spec.empty()) return NoSuchPartition(spec, table);
  return partitions;
}

std::unexpected<Error> NoSuchPartition(const ast::PartitionSpec& spec, const pb::Table& table) {
  std::vector<std::string> terms;
  for (const ast::PartitionKey& key : spec) terms.push_back(key.key.text + key.comparison + key.value.value_or(""));
  return FailAt(spec.front().key.position, Code::kNotFound, "{} has no partition with {}", warehouse::Describe(table),
                Join(terms, ", "));
}

}  // namespace skep::hiveql

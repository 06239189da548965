#include "warehouse/catalog/table.h"

#include <algorithm>
#include <chrono>

#include "common/text.h"
#include "warehouse/formats/storage_format.h"

namespace skep::warehouse {
namespace {

std::map<std::string, std::string> ToMap(const Properties& properties) {
  std::map<std::string, std::string> map;
  for (const pb::Property& property : properties) map.emplace(property.key(), property.value());
  return map;
}

int LowerBound(const Properties& properties, std::string_view key) {
  const auto before = [&](const pb::Property& property) { return property.key() < key; };
  return static_cast<int>(std::partition_point(properties.begin(), properties.end(), before) - properties.begin());
}

}  // namespace

std::string QualifiedName(const pb::Table& table) { return Format("{}.{}", table.database(), table.name()); }

std::string Describe(const pb::Table& table, std::string_view partition) {
  if (!partition.empty()) return Format("partition {} of table {}", partition, QualifiedName(table));
  return (table.kind() == pb::Table::VIEW ? "view " : "table ") + QualifiedName(table);
}

std::string TableType(const pb::Table& table) {
  return table.kind() == pb::Table::VIEW ? "VIRTUAL_VIEW" : Format("{}_TABLE", pb::Table::Kind_Name(table.kind()));
}

bool OwnsData(const pb::Table& table) {
  return table.kind() == pb::Table::MANAGED ||
         (table.kind() == pb::Table::EXTERNAL && IsPropertyTrue(table.properties(), "external.table.purge"));
}

Result<std::vector<Column>> TypedColumns(const TableColumns& columns) {
  std::vector<Column> typed;
  typed.reserve(columns.size());
  for (const pb::TableColumn& column : columns) {
    TRY_ASSIGN(Type type, ParseType(column.type()));
    typed.push_back({std::string(column.name()), std::move(type)});
  }
  return typed;
}

std::optional<int> FindColumn(const TableColumns& columns, std::string_view name) {
  for (int i = 0; i < columns.size(); ++i) {
    if (columns[i].name() == name) return i;
  }
  return std::nullopt;
}

std::optional<std::string> SparkProvider(const pb::Table& table) {
  std::string provider = ToLower(FindProperty(table.properties(), "spark.sql.sources.provider").value_or("hive"));
  return provider == "hive" ? std::nullopt : std::optional(std::move(provider));
}

Result<void> CheckFormat(const pb::Table& table, const pb::TableStorage& storage, Formats allowed) {
  const Result<pb::StorageFormat> format = FormatOf(table, storage);
  if (allowed == Formats::kOwn || !HasCode(format, Code::kUnsupported)) TRY(format);
  return {};
}

Result<pb::StorageFormat> FormatOf(const pb::Table& table, const pb::TableStorage& storage) {
  // Spark calls a table a SequenceFile when it cannot describe it to Hive.
  if (const auto provider = SparkProvider(table);
      provider && storage.input_format().ends_with("SequenceFileInputFormat")) {
    return Fail(Code::kUnsupported,
                "only Spark can read {}, made with USING {}: Skep lacks its format, an option or a column's type",
                Describe(table), *provider);
  }
  TRY_ASSIGN(const auto columns, TypedColumns(table.columns()));
  StorageDescription description;
  description.input_format = storage.input_format();
  description.output_format = storage.output_format();
  description.serde = storage.serde();
  description.serde_properties = ToMap(storage.serde_properties());
  description.table_properties = ToMap(table.properties());
  return MakeStorageFormat(description, columns);
}

Result<const pb::StorageFormat*> PartitionFormats::Of(const pb::TableStorage& storage) {
  std::string key = storage.SerializeAsString();
  if (const auto found = known_.find(key); found != known_.end()) return &found->second;
  TRY_ASSIGN(pb::StorageFormat format, FormatOf(table_, storage));
  return &known_.emplace(std::move(key), std::move(format)).first->second;
}

Result<Partition> MakePartition(const pb::Table& table, std::string name, pb::PartitionRecord record) {
  TRY_ASSIGN(Path location, record.location().empty() ? Path::Parse(Format("{}/{}", table.location(), name))
                                                      : Path::Parse(record.location()));
  PartitionValues values = ParsePartitionName(name);
  return Partition{std::move(name), std::move(values), std::move(location), std::move(record)};
}

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key) {
  const int place = LowerBound(properties, key);
  if (place == properties.size() || properties[place].key() != key) return std::nullopt;
  return std::string(properties[place].value());
}

bool IsPropertyTrue(const Properties& properties, std::string_view key) {
  return EqualsIgnoreCase(FindProperty(properties, key).value_or(""), "true");
}

void SetProperty(Properties& properties, std::string_view key, std::string_view value) {
  const int place = LowerBound(properties, key);
  if (place == properties.size() || properties[place].key() != key) {
    properties.Add()->set_key(key);
    std::rotate(properties.pointer_begin() + place, properties.pointer_end() - 1, properties.pointer_end());
  }
  properties[place].set_value(value);
}

bool RemoveProperty(Properties& properties, std::string_view key) {
  if (!FindProperty(properties, key)) return false;
  properties.DeleteSubrange(LowerBound(properties, key), 1);
  return true;
}

Properties ShownProperties(const pb::Table& table) {
  Properties properties = table.properties();
  if (table.kind() == pb::Table::EXTERNAL) SetProperty(properties, "EXTERNAL", "TRUE");
  if (!table.comment().empty()) SetProperty(properties, "comment", table.comment());
  return properties;
}

bool IsSparkStatistic(const pb::Property& property) { return property.key().starts_with("spark.sql.statistics."); }

int64_t NowNanos() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace skep::warehouse

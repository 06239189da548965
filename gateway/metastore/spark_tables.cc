#include "gateway/metastore/spark_tables.h"

#include <simdjson.h>

#include "common/text.h"
#include "warehouse/formats/storage_format.h"

namespace skep::gateway::metastore {
namespace {

using simdjson::dom::element;
using warehouse::FindProperty;
using warehouse::SetProperty;
using warehouse::Type;

constexpr std::string_view kSparkPath = "path";
constexpr std::string_view kPlaceholderEnd = "-__PLACEHOLDER__";

std::optional<Type> ReadSparkType(simdjson::simdjson_result<element> json);

std::optional<std::vector<warehouse::Column>> ReadSparkFields(simdjson::simdjson_result<element> json) {
  simdjson::dom::array fields;
  if (json["fields"].get(fields) != simdjson::SUCCESS) return std::nullopt;
  std::vector<warehouse::Column> columns;
  for (const element field : fields) {
    std::string_view name;
    const std::optional<Type> type = ReadSparkType(field["type"]);
    if (!type || field["name"].get(name) != simdjson::SUCCESS) return std::nullopt;
    columns.push_back({ToLower(name), *type});
  }
  return columns;
}

// Absent for a type that Skep lacks. So is a timestamp, which Spark writes as text with a zone.
std::optional<Type> ReadSparkType(simdjson::simdjson_result<element> json) {
  static const std::map<std::string_view, std::string_view> kHiveNames = {
      {"byte", "tinyint"}, {"short", "smallint"}, {"long", "bigint"}};
  std::string_view name;
  if (json.get(name) == simdjson::SUCCESS) {
    const Result<Type> type = warehouse::ParseType(kHiveNames.contains(name) ? kHiveNames.at(name) : name);
    return type && type->kind() != warehouse::TypeKind::kTimestamp ? std::optional(*type) : std::nullopt;
  }
  if (json["type"].get(name) != simdjson::SUCCESS) return std::nullopt;
  if (name == "array") return ReadSparkType(json["elementType"]).transform(Type::Array);
  if (name == "struct") return ReadSparkFields(json).transform(Type::Struct);
  const std::optional<Type> key = ReadSparkType(json["keyType"]);
  const std::optional<Type> value = ReadSparkType(json["valueType"]);
  return key && value ? std::optional(Type::Map(*key, *value)) : std::nullopt;
}

std::optional<warehouse::TableColumns> SparkColumns(const pb::Table& table) {
  std::string schema = FindProperty(table.properties(), "spark.sql.sources.schema").value_or("");
  for (int i = 0; const auto part = FindProperty(table.properties(), Format("spark.sql.sources.schema.part.{}", i));
       ++i) {
    schema += *part;
  }
  simdjson::dom::parser parser;
  const auto fields = ReadSparkFields(parser.parse(schema));
  if (!fields || !Type::Struct(*fields).Validate()) return std::nullopt;
  warehouse::TableColumns columns;
  for (const warehouse::Column& field : *fields) {
    if (warehouse::FindColumn(table.partition_keys(), field.name)) continue;
    pb::TableColumn& column = *columns.Add();
    column.set_name(field.name);
    column.set_type(field.type.ToString());
  }
  return columns;
}

// Absent if an option makes Spark read the files in a way that Skep does not.
std::optional<pb::TableStorage> SparkTextStorage(std::string_view provider, const warehouse::Properties& options) {
  static const std::map<std::string, std::string_view> kCsvOptions = {{"sep", "separatorChar"},
                                                                      {"delimiter", "separatorChar"},
                                                                      {"quote", "quoteChar"},
                                                                      {"escape", "escapeChar"},
                                                                      {"nullvalue", warehouse::kNullFormatProperty}};
  static const std::set<std::string> kHarmless = {"path", "serialization.format", "compression", "inferschema"};
  const bool csv = provider == "csv";
  if (!csv && provider != "json") return std::nullopt;
  pb::TableStorage storage;
  storage.set_serde(csv ? "org.apache.hadoop.hive.serde2.OpenCSVSerde" : "org.apache.hadoop.hive.serde2.JsonSerDe");
  storage.set_input_format(warehouse::kTextInputFormat);
  storage.set_output_format(warehouse::kTextOutputFormat);
  warehouse::Properties& properties = *storage.mutable_serde_properties();
  if (csv) {
    SetProperty(properties, warehouse::kNullFormatProperty, "");
    SetProperty(properties, "escapeInQuotesOnly", "true");
  }
  for (const pb::Property& option : options) {
    const std::string name = ToLower(option.key());
    if (csv && kCsvOptions.contains(name)) {
      SetProperty(properties, kCsvOptions.at(name), option.value() == "\\t" ? "\t" : option.value());
    } else if (csv && name == "header") {
      SetProperty(properties, "skip.header.line.count", EqualsIgnoreCase(option.value(), "true") ? "1" : "0");
    } else if (!kHarmless.contains(name)) {
      return std::nullopt;
    }
  }
  return storage;
}

// An external table comes with a folder that Spark deletes at once. It stays if `path` is a file, or is elsewhere.
Result<void> ReplacePlaceholder(const Caller& caller, pb::Table& table) {
  const Result<Path> folder = caller.Folder(FindProperty(table.storage().serde_properties(), kSparkPath).value_or(""));
  if (!folder || folder->str().find_first_of("*?[{") != std::string::npos) return {};
  const Result<pb::FileStatus> status = caller.fs.Stat(*folder);
  if (!HasCode(status, Code::kNotFound)) TRY(status);
  if (!status || status->is_folder()) table.set_location(folder->str());
  return {};
}

}  // namespace

Result<void> AdaptSparkTable(const Caller& caller, pb::Table& table) {
  table.clear_stand_in();
  const std::optional<std::string> provider = warehouse::SparkProvider(table);
  if (!provider) return {};
  if (table.location().ends_with(kPlaceholderEnd)) TRY(ReplacePlaceholder(caller, table));
  if (table.location().ends_with(kPlaceholderEnd)) return {};

  const auto storage = SparkTextStorage(*provider, table.storage().serde_properties());
  const auto columns = storage ? SparkColumns(table) : std::nullopt;
  if (!columns) return {};
  pb::Table adapted = table;
  *adapted.mutable_stand_in()->mutable_columns() = std::exchange(*adapted.mutable_columns(), *columns);
  *adapted.mutable_stand_in()->mutable_storage() = std::exchange(*adapted.mutable_storage(), *storage);
  if (warehouse::FormatOf(adapted, adapted.storage())) table = std::move(adapted);
  return {};
}

void ShowSparkPath(const pb::Table& table, std::string url, hms::Parameters& serde_parameters) {
  if (!warehouse::SparkProvider(table) || url.ends_with(kPlaceholderEnd)) return;
  const auto path = serde_parameters.find(std::string(kSparkPath));
  if (path != serde_parameters.end()) path->second = std::move(url);
}

}  // namespace skep::gateway::metastore

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/path.h"
#include "common/result.h"
#include "warehouse/catalog/catalog.pb.h"
#include "warehouse/catalog/partition_name.h"
#include "warehouse/formats/format.pb.h"
#include "warehouse/types/type.h"

namespace skep::warehouse {

using TableColumns = google::protobuf::RepeatedPtrField<pb::TableColumn>;
using Properties = google::protobuf::RepeatedPtrField<pb::Property>;

// A folder of a table's files. A table without partition keys has exactly one, whose name is empty.
struct Partition {
  std::string name;
  PartitionValues values;
  Path location;
  pb::PartitionRecord record;
};

// `database.name`
std::string QualifiedName(const pb::Table& table);

// Such as `table sales.orders`, `view sales.recent` or `partition day=mon of table sales.orders`.
std::string Describe(const pb::Table& table, std::string_view partition = {});

// As Hive names it, such as MANAGED_TABLE.
std::string TableType(const pb::Table& table);

// Whether dropping the table or a partition is to remove its files.
bool OwnsData(const pb::Table& table);

// Use on a table's columns() or partition_keys().
Result<std::vector<Column>> TypedColumns(const TableColumns& columns);
std::optional<int> FindColumn(const TableColumns& columns, std::string_view name);

// The format, in lower case, of a table that Spark made with USING. Absent for a Hive table.
std::optional<std::string> SparkProvider(const pb::Table& table);

// Whether a definition must be one whose files Skep can read. The catalog also keeps other engines' tables.
enum class Formats { kOwn, kAny };
Result<void> CheckFormat(const pb::Table& table, const pb::TableStorage& storage, Formats allowed);

// The format of the table's new files, or with a partition's `storage`, of that partition's files.
Result<pb::StorageFormat> FormatOf(const pb::Table& table, const pb::TableStorage& storage);

// FormatOf for many partitions, which mostly share their storage. The table must outlive it, and it the formats.
class PartitionFormats {
 public:
  explicit PartitionFormats(const pb::Table& table) : table_(table) {}

  Result<const pb::StorageFormat*> Of(const pb::TableStorage& storage);

 private:
  const pb::Table& table_;
  std::map<std::string, pb::StorageFormat> known_;
};

Result<Partition> MakePartition(const pb::Table& table, std::string name, pb::PartitionRecord record);

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key);
bool IsPropertyTrue(const Properties& properties, std::string_view key);
void SetProperty(Properties& properties, std::string_view key, std::string_view value);
// False if it was not there.
bool RemoveProperty(Properties& properties, std::string_view key);

// With those that Skep keeps as fields of the table.
Properties ShownProperties(const pb::Table& table);

// Whether it is one of those in which Spark keeps its statistics.
bool IsSparkStatistic(const pb::Property& property);

// For the times in records.
int64_t NowNanos();

}  // namespace skep::warehouse

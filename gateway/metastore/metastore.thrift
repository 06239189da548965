// The parts of the Hive Metastore's messages that Skep reads or writes. Only numbers and types travel, so messages of
// one shape share a struct. methods.cc has the methods.
namespace cpp skep.hms

typedef map<string, string> Parameters

// Each of the protocol's exceptions.
struct Failure {
  1: string message
}

struct Context {
  1: Parameters properties
}

struct Database {
  1: string name
  2: optional string comment
  3: string location
  4: Parameters parameters
  6: optional string owner
  7: optional i32 owner_type
}

struct Column {
  1: string name
  2: string type
  3: optional string comment
}

struct Serde {
  2: optional string class_name
  3: Parameters parameters
}

struct SortColumn {
  1: string name
  2: i32 ascending
}

struct Skew {
  1: list<string> columns
  2: list<list<string>> values
  3: map<list<string>, string> locations
}

struct Storage {
  1: list<Column> columns
  2: optional string location
  3: optional string input_format
  4: optional string output_format
  5: bool compressed
  6: i32 bucket_count = -1
  7: Serde serde
  8: list<string> bucket_columns
  9: list<SortColumn> sort_columns
  10: Parameters parameters
  11: Skew skew
  12: bool skew_has_folders
}

struct Table {
  1: string name
  2: string database
  3: string owner
  4: i32 create_time
  7: Storage storage
  8: list<Column> partition_keys
  9: Parameters parameters
  10: optional string view_text
  11: optional string view_expanded_text
  12: string type
}

struct TableSummary {
  1: string database
  2: string name
  3: string type
  4: optional string comment
}

struct TableRequest {
  1: string database
  2: string name
}

struct TableReply {
  1: Table table
}

struct TablesRequest {
  1: string database
  2: list<string> names
}

struct TablesReply {
  1: list<Table> tables
}

struct Partition {
  1: list<string> values
  2: string database
  3: string table
  4: i32 create_time
  6: Storage storage
  7: Parameters parameters
}

struct PartitionsReply {
  1: list<Partition> partitions
}

struct AddPartitionsRequest {
  1: string database
  2: string table
  3: list<Partition> partitions
  4: bool if_not_exists
}

struct PartitionChoice {
  1: optional list<string> names
}

struct DropPartitionsRequest {
  1: string database
  2: string table
  3: PartitionChoice choice
  4: bool delete_data
  5: bool if_exists = true
  7: Context context
}

struct Resource {
  1: i32 type
  2: string uri
}

struct Function {
  1: string name
  2: string database
  3: string class_name
  4: string owner
  5: i32 owner_type = 1
  7: i32 type = 1
  8: list<Resource> resources
}

struct FunctionsReply {
  1: list<Function> functions
}

struct Decimal {
  1: binary unscaled  // Big-endian two's complement.
  3: i16 scale
}

struct Date {
  1: i64 days
}

struct BooleanStatistics { 1: i64 trues, 2: i64 falses, 3: i64 nulls }
struct LongStatistics { 1: optional i64 min, 2: optional i64 max, 3: i64 nulls, 4: i64 distinct }
struct DoubleStatistics { 1: optional double min, 2: optional double max, 3: i64 nulls, 4: i64 distinct }
struct DecimalStatistics { 1: optional Decimal min, 2: optional Decimal max, 3: i64 nulls, 4: i64 distinct }
struct DateStatistics { 1: optional Date min, 2: optional Date max, 3: i64 nulls, 4: i64 distinct }
struct StringStatistics { 1: i64 max_length, 2: double mean_length, 3: i64 nulls, 4: optional i64 distinct }

union Statistics {
  1: BooleanStatistics booleans
  2: LongStatistics longs
  3: DoubleStatistics doubles
  4: StringStatistics strings
  5: StringStatistics binaries
  6: DecimalStatistics decimals
  7: DateStatistics dates
}

struct ColumnStatistics {
  1: string name
  2: string type
  3: Statistics statistics
}

struct TableStatisticsRequest {
  1: string database
  2: string table
  3: list<string> columns
}

struct StatisticsRequest {
  1: string database
  2: string table
  3: list<string> columns
  4: list<string> partitions
}

struct StatisticsReply {
  1: list<ColumnStatistics> columns
  2: optional i64 partitions_found
}

struct PartitionStatisticsReply {
  1: map<string, list<ColumnStatistics>> partitions
}

struct StatisticsTarget {
  2: string database
  3: string table
  4: string partition
}

struct StatisticsUpdate {
  1: StatisticsTarget target
  2: list<ColumnStatistics> columns
}

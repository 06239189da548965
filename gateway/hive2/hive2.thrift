// The parts of HiveServer2's messages that Skep reads or writes. Only numbers and types travel, so messages of one shape
// share a struct. connection.cc has the methods.
namespace cpp skep.hs2

enum StatusCode { SUCCESS = 0, ERROR = 3 }
enum OperationState { RUNNING = 1, FINISHED = 2, CANCELED = 3, ERROR = 5, PENDING = 7, TIMED_OUT = 8 }

enum OperationType {
  EXECUTE_STATEMENT = 0, GET_TYPE_INFO = 1, GET_CATALOGS = 2, GET_SCHEMAS = 3, GET_TABLES = 4, GET_TABLE_TYPES = 5,
  GET_COLUMNS = 6, GET_FUNCTIONS = 7, OTHER = 8
}

struct Status {
  1: StatusCode code = StatusCode.SUCCESS
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
}

struct HandleId {
  1: binary guid
  2: binary secret
}

struct SessionHandle {
  1: HandleId id
}

struct OperationHandle {
  1: HandleId id
  2: OperationType type
  3: bool has_result_set
}

struct StatusReply {
  1: Status status
}

struct OpenSessionRequest {
  1: i32 protocol
  3: string password
  4: map<string, string> configuration
}

struct OpenSessionReply {
  1: Status status
  2: i32 protocol = 5
  3: optional SessionHandle session
  4: map<string, string> configuration
}

// Also names what is wanted, for the calls that list the catalog.
struct SessionRequest {
  1: SessionHandle session
  3: optional string database
  4: optional string name
  5: optional string column
}

struct TablesRequest {
  1: SessionHandle session
  3: optional string database
  4: optional string name
  5: list<string> types
}

struct CrossReferenceRequest {
  1: SessionHandle session
  3: string parent_database
  4: string parent_table
  6: string database
  7: string table
}

struct InfoRequest {
  1: SessionHandle session
  2: i32 topic
}

union InfoValue {
  1: string text
  6: i64 length
}

struct InfoReply {
  1: Status status
  2: InfoValue value = {"text": ""}
}

struct ExecuteRequest {
  1: SessionHandle session
  2: string statement
  3: map<string, string> settings
  4: bool asynchronous
  5: i64 timeout_seconds
}

struct OperationReply {
  1: Status status
  2: optional OperationHandle operation
}

struct OperationRequest {
  1: OperationHandle operation
}

struct OperationStatusReply {
  1: Status status
  2: optional OperationState state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string message
  7: optional i64 started_millis
  8: optional i64 finished_millis
  9: optional bool has_result_set
}

union Qualifier {
  1: i32 number
}

struct Qualifiers {
  1: map<string, Qualifier> values
}

struct PrimitiveType {
  1: i32 id
  2: optional Qualifiers qualifiers
}

// A collection is sent as text, and its type without its parts.
struct TypeEntry {
  1: PrimitiveType primitive
}

struct Type {
  1: list<TypeEntry> entries
}

struct ColumnDescription {
  1: string name
  2: Type type
  3: i32 position
}

struct Schema {
  1: list<ColumnDescription> columns
}

struct SchemaReply {
  1: Status status
  2: optional Schema schema
}

struct FetchRequest {
  1: OperationHandle operation
  2: i32 orientation
  3: i64 max_rows
  4: i16 source
}

// Bit i of `nulls`, counting from the lowest of the first byte, is set if row i is NULL.
struct BoolColumn { 1: list<bool> values, 2: binary nulls }
struct ByteColumn { 1: list<i8> values, 2: binary nulls }
struct ShortColumn { 1: list<i16> values, 2: binary nulls }
struct IntColumn { 1: list<i32> values, 2: binary nulls }
struct LongColumn { 1: list<i64> values, 2: binary nulls }
struct DoubleColumn { 1: list<double> values, 2: binary nulls }
struct StringColumn { 1: list<binary> values, 2: binary nulls }

union Column {
  1: BoolColumn bools
  2: ByteColumn bytes
  3: ShortColumn shorts
  4: IntColumn ints
  5: LongColumn longs
  6: DoubleColumn doubles
  7: StringColumn strings
  8: StringColumn binaries
}

struct RowSet {
  1: i64 first_row
  2: list<StatusReply> rows  // Required, and empty: only protocols before version 6 use it.
  3: list<Column> columns
}

struct FetchReply {
  1: Status status
  2: bool has_more
  3: optional RowSet rows
}

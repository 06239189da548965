#include "ingest/connectors/mysql_rows.h"

#include <algorithm>
#include <cstring>

#include "common/java_text.h"

namespace skep::ingest {
namespace {

DatabaseColumn DescribeMySqlField(const MYSQL_FIELD& field) {
  constexpr unsigned kBinaryCharset = 63;
  constexpr unsigned long kMaxPrecision = 38;
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  const auto integer = [&](const char* with_sign, const char* without) {
    return DatabaseColumn{field.name, ValueKind::kInteger, is_unsigned ? without : with_sign};
  };
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      return integer("tinyint", "smallint");
    case MYSQL_TYPE_SHORT:
      return integer("smallint", "int");
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_YEAR:
      return integer("int", "int");
    case MYSQL_TYPE_LONG:
      return integer("int", "bigint");
    case MYSQL_TYPE_LONGLONG:
      return integer("bigint", "decimal(20,0)");
    case MYSQL_TYPE_BIT:
      if (field.length == 1) return {field.name, ValueKind::kBoolean, "boolean"};
      return {field.name, ValueKind::kInteger, field.length < 64 ? "bigint" : "decimal(20,0)"};
    case MYSQL_TYPE_FLOAT:
      return {field.name, ValueKind::kFraction, "float"};
    case MYSQL_TYPE_DOUBLE:
      return {field.name, ValueKind::kFraction, "double"};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: {
      // The length counts the sign and the point.
      const unsigned long digits = field.length - (is_unsigned ? 0 : 1) - (field.decimals > 0 ? 1 : 0);
      const unsigned long precision = std::min(std::max<unsigned long>({digits, field.decimals, 1}), kMaxPrecision);
      return {field.name, ValueKind::kFraction, Format("decimal({},{})", precision, field.decimals)};
    }
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE:
      return {field.name, ValueKind::kDate, "date"};
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
      return {field.name, ValueKind::kTimestamp, "timestamp"};
    case MYSQL_TYPE_TIME:
    case MYSQL_TYPE_JSON:
    case MYSQL_TYPE_NULL:
      return {field.name};
    default:
      if (field.charsetnr == kBinaryCharset) return {field.name, ValueKind::kBinary, "binary"};
      return {field.name};
  }
}

class MySqlRows {
 public:
  MySqlRows(MYSQL_STMT* statement, std::span<const MYSQL_FIELD> fields, bool zero_dates_are_null)
      : statement_(statement), zero_dates_are_null_(zero_dates_are_null), cells_(fields.size()), binds_(fields.size()) {
    for (size_t i = 0; i < fields.size(); ++i) {
      columns_.push_back(DescribeMySqlField(fields[i]));
      const enum_field_types type = cells_[i].type = fields[i].type;
      const bool is_integer = columns_[i].kind == ValueKind::kInteger && type != MYSQL_TYPE_BIT;
      const bool is_floating = type == MYSQL_TYPE_FLOAT || type == MYSQL_TYPE_DOUBLE;
      binds_[i].buffer_type = is_floating ? type : (is_integer ? MYSQL_TYPE_LONGLONG : MYSQL_TYPE_STRING);
      binds_[i].is_unsigned = static_cast<my_bool>((fields[i].flags & UNSIGNED_FLAG) != 0);
      binds_[i].length = &cells_[i].length;
      binds_[i].is_null = &cells_[i].is_null;
      Reserve(i, kFirstBytes);
    }
  }

  const DatabaseColumns& columns() const { return columns_; }

  Result<bool> Deliver(const RowSink& sink) {
    std::vector<Value> row(cells_.size());
    if (mysql_stmt_bind_result(statement_, binds_.data()) != 0) return false;
    for (int status = 0; (status = mysql_stmt_fetch(statement_)) != MYSQL_NO_DATA;) {
      if (status == 1 || (status == MYSQL_DATA_TRUNCATED && !FetchLongValues())) return false;
      for (size_t i = 0; i < row.size(); ++i) row[i] = cells_[i].is_null != 0 ? Value() : ValueOf(i);
      if (sink) TRY(sink(row));
    }
    return true;
  }

 private:
  static constexpr size_t kFirstBytes = 256;

  struct Cell {
    enum_field_types type{};
    std::vector<char> bytes;
    unsigned long length = 0;
    my_bool is_null = 0;
    std::string text;
  };

  void Reserve(size_t i, size_t bytes) {
    cells_[i].bytes.resize(bytes);
    binds_[i].buffer = cells_[i].bytes.data();
    binds_[i].buffer_length = bytes;
  }

  bool FetchLongValues() {
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].is_null != 0 || cells_[i].length <= cells_[i].bytes.size()) continue;
      Reserve(i, cells_[i].length + (cells_[i].length / 2));
      if (mysql_stmt_fetch_column(statement_, &binds_[i], i, 0) != 0) return false;
    }
    return mysql_stmt_bind_result(statement_, binds_.data()) == 0;
  }

  Value ValueOf(size_t i) {
    Cell& cell = cells_[i];
    const ValueKind kind = columns_[i].kind;
    const auto load = [&]<typename T>(T value) {
      std::memcpy(&value, cell.bytes.data(), sizeof(value));
      return value;
    };
    const std::string_view bytes(cell.bytes.data(), cell.length);
    cell.text.clear();
    if (cell.type == MYSQL_TYPE_BIT) {
      uint64_t bits = 0;
      for (const char byte : bytes) bits = (bits << 8) | static_cast<uint8_t>(byte);
      cell.text = kind == ValueKind::kBoolean ? (bits != 0 ? "true" : "false") : std::to_string(bits);
    } else if (kind == ValueKind::kInteger) {
      cell.text = binds_[i].is_unsigned != 0 ? std::to_string(load(uint64_t{})) : std::to_string(load(int64_t{}));
    } else if (cell.type == MYSQL_TYPE_FLOAT) {
      AppendJavaFloat(cell.text, load(0.0F));
    } else if (cell.type == MYSQL_TYPE_DOUBLE) {
      AppendJavaDouble(cell.text, load(0.0));
    } else {
      const bool is_time = kind == ValueKind::kDate || kind == ValueKind::kTimestamp;
      return is_time && zero_dates_are_null_ && bytes.starts_with("0000-00-00") ? Value() : bytes;
    }
    return cell.text;
  }

  MYSQL_STMT* statement_;
  bool zero_dates_are_null_;
  DatabaseColumns columns_;
  std::vector<Cell> cells_;
  std::vector<MYSQL_BIND> binds_;
};

}  // namespace

Result<bool> StreamMySqlRows(MYSQL_STMT* statement, std::span<const MYSQL_FIELD> fields, bool zero_dates_are_null,
                             const ResultSink& sink) {
  MySqlRows rows(statement, fields, zero_dates_are_null);
  if (sink.columns) sink.columns(rows.columns());
  return rows.Deliver(sink.row);
}

}  // namespace skep::ingest

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace arrow {
class DataType;
}

namespace skep::warehouse {

// The unscaled value of a DECIMAL, or the nanoseconds of a TIMESTAMP or an interval. Needs 16-byte alignment.
using Int128 = __int128_t;

inline constexpr int kMaxDecimalPrecision = 38;
inline constexpr int kMaxVarcharLength = 65535;
inline constexpr int kMaxCharLength = 255;
inline constexpr int kMaxTypeDepth = 100;
inline constexpr size_t kMaxUnionAlternatives = 128;

// Each kind with its Arrow type. The numeric kinds up to kDouble are ordered from narrow to wide.
enum class TypeKind : uint8_t {
  kVoid,               // null
  kBoolean,            // bool
  kTinyInt,            // int8
  kSmallInt,           // int16
  kInt,                // int32
  kBigInt,             // int64
  kFloat,              // float32
  kDouble,             // float64
  kDecimal,            // decimal128(precision, scale)
  kString,             // utf8; holds a file's bytes as they are, so they may be invalid UTF-8
  kVarchar,            // utf8
  kChar,               // utf8, held without trailing spaces and padded when printed
  kBinary,             // binary
  kDate,               // date32: days since 1970-01-01, proleptic Gregorian
  kTimestamp,          // decimal128(38, 9): seconds since the epoch, without a zone
  kIntervalYearMonth,  // int32: months
  kIntervalDayTime,    // decimal128(38, 9): seconds
  kArray,              // list
  kMap,                // map; keys are never NULL
  kStruct,             // struct; also a UNIONTYPE, which only printing and the file formats tell apart
};

struct Column;

// A Hive type. Immutable and cheap to copy.
class Type {
 public:
  Type() = default;
  // For kinds without parameters. kDecimal gives Hive's default, decimal(10,0).
  explicit Type(TypeKind kind) : kind_(kind), size_(kind == TypeKind::kDecimal ? kDefaultPrecision : 0) {}

  // These take any parameters: pass a type that a user spelled through Validate().
  static Type Decimal(int precision, int scale);
  static Type Varchar(int length);
  static Type Char(int length);
  static Type Array(Type element);
  static Type Map(Type key, Type value);
  static Type Struct(std::vector<Column> fields);
  // A struct of a TINYINT `tag`, then `tag_0`, `tag_1` and so on, of which all but the chosen one are NULL.
  static Type Union(std::span<const Type> alternatives);
  // This ARRAY, MAP or STRUCT with other types for its fields().
  [[nodiscard]] Type WithChildren(std::span<const Type> children) const;

  [[nodiscard]] TypeKind kind() const { return kind_; }
  [[nodiscard]] int precision() const { return size_; }
  [[nodiscard]] int scale() const { return scale_; }
  // Of VARCHAR and CHAR, in characters.
  [[nodiscard]] int length() const { return size_; }
  [[nodiscard]] const Type& element() const;
  [[nodiscard]] const Type& key() const;
  [[nodiscard]] const Type& value() const;
  // A STRUCT's fields; also an ARRAY's element, and a MAP's key and value. Empty for a primitive type.
  [[nodiscard]] const std::vector<Column>& fields() const;
  // A union's fields after its tag.
  [[nodiscard]] std::span<const Column> alternatives() const;

  [[nodiscard]] bool IsInteger() const { return kind_ >= TypeKind::kTinyInt && kind_ <= TypeKind::kBigInt; }
  [[nodiscard]] bool IsFloating() const { return kind_ == TypeKind::kFloat || kind_ == TypeKind::kDouble; }
  [[nodiscard]] bool IsNumeric() const { return kind_ >= TypeKind::kTinyInt && kind_ <= TypeKind::kDecimal; }
  // STRING, VARCHAR or CHAR.
  [[nodiscard]] bool IsString() const { return kind_ >= TypeKind::kString && kind_ <= TypeKind::kChar; }
  // Only expressions have these types: no table stores them.
  [[nodiscard]] bool IsInterval() const {
    return kind_ == TypeKind::kIntervalYearMonth || kind_ == TypeKind::kIntervalDayTime;
  }
  [[nodiscard]] bool IsUnion() const { return is_union_; }
  // At any depth.
  [[nodiscard]] bool HoldsUnion() const;
  [[nodiscard]] bool IsPrimitive() const { return kind_ < TypeKind::kArray; }
  // The bytes of one value in an Arrow array; 0 for VOID, BOOLEAN, strings, BINARY and collections.
  [[nodiscard]] int FixedWidth() const;

  // Checks precision, scale, length and depth, that map keys are primitive, and that field names differ.
  [[nodiscard]] Result<void> Validate() const;

  // As DESCRIBE prints it, such as `map<string,decimal(10,2)>`. ParseType reads it back, so this is also how a type
  // is stored and sent. A field name that is not a plain word is in backquotes.
  [[nodiscard]] std::string ToString() const;

  bool operator==(const Type& other) const;

 private:
  static constexpr int kDefaultPrecision = 10;

  TypeKind kind_ = TypeKind::kVoid;
  bool is_union_ = false;
  int size_ = 0;
  int scale_ = 0;
  std::shared_ptr<const std::vector<Column>> fields_;
};

struct Column {
  std::string name;
  Type type;

  bool operator==(const Column&) const = default;
};

// Reads and validates a type in Hive's spelling, in any case. Knows `integer`, `numeric` and `double precision`.
Result<Type> ParseType(std::string_view text);

std::shared_ptr<arrow::DataType> ToArrow(const Type& type);

}  // namespace skep::warehouse

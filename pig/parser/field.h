#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep::pig {

// The numbers are ordered from narrow to wide.
enum class Kind : uint8_t {
  kBytes,
  kChars,
  kBoolean,
  kDateTime,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBigInteger,
  kBigDecimal,
  kTuple,
  kBag,
  kMap,
};

// One field of a schema: a type, and perhaps a name.
struct Field {
  Kind kind = Kind::kBytes;
  std::string name;
  // Those of a tuple or of a bag's tuples, and none if they are unknown. A map has one, for its values.
  std::vector<Field> fields;
  std::string tuple_name;  // Of a bag's tuples.

  [[nodiscard]] bool IsNumber() const { return kind >= Kind::kInt && kind <= Kind::kBigDecimal; }
  [[nodiscard]] bool IsText() const { return kind <= Kind::kChars; }
  [[nodiscard]] bool IsSimple() const { return kind < Kind::kTuple; }
};

std::string_view NameOf(Kind kind);
std::optional<Kind> KindNamed(std::string_view name);

// As DESCRIBE prints them: `a: int,b: {(c: chararray)}`.
std::string Describe(std::span<const Field> fields);

}  // namespace skep::pig

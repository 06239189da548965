#include "pig/parser/field.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/format.h"

namespace skep::pig {
namespace {

constexpr auto kKindNames =
    std::to_array<std::string_view>({"bytearray", "chararray", "boolean", "datetime", "int", "long", "float", "double",
                                     "biginteger", "bigdecimal", "tuple", "bag", "map"});

std::string DescribeType(const Field& field) {
  switch (field.kind) {
    case Kind::kTuple:
      return Format("({})", Describe(field.fields));
    case Kind::kBag:
      return Format("{{{}{}({})}}", field.tuple_name, field.tuple_name.empty() ? "" : ": ", Describe(field.fields));
    case Kind::kMap:
      return Format("map[{}]", field.fields[0].kind == Kind::kBytes ? "" : Describe(field.fields));
    default:
      return std::string(NameOf(field.kind));
  }
}

}  // namespace

std::string_view NameOf(Kind kind) { return kKindNames.at(std::to_underlying(kind)); }

std::optional<Kind> KindNamed(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<Kind>(found - kKindNames.begin());
}

std::string Describe(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) {
    if (!text.empty()) text += ',';
    if (!field.name.empty()) text += field.name + ": ";
    text += DescribeType(field);
  }
  return text;
}

}  // namespace skep::pig

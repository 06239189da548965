#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/containers/avro_schema.h"
#include "warehouse/types/type.h"

// Avro's types as Hive's.
namespace skep::warehouse {

inline constexpr std::string_view kAvroSchemaProperty = "avro.schema.literal";
inline constexpr std::string_view kAvroSchemaUrlProperty = "avro.schema.url";
// What the URL held when it was last set.
inline constexpr std::string_view kAvroSchemaCopyProperty = "avro.schema.copy";

// Of a union: the alternatives of its UNIONTYPE.
std::vector<const containers::AvroType*> BranchesWithValues(const containers::AvroType& type);
// A union of null and one other type stands for that type.
Result<const containers::AvroType*> WithoutNull(const containers::AvroType& type);

Result<Type> HiveTypeOf(const containers::AvroType& type);

struct AvroColumn {
  Column column;
  std::string comment;
};

// The columns of a table that has this schema.
Result<std::vector<AvroColumn>> AvroColumns(std::string_view schema);

}  // namespace skep::warehouse

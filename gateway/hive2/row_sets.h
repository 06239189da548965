// Results in HiveServer2's form.
#pragma once

#include <span>
#include <string>

#include "gateway/hive2/hive2_types.h"
#include "warehouse/types/batch.h"
#include "warehouse/types/type.h"

namespace skep::gateway {

struct JdbcType {
  warehouse::TypeKind kind;
  int hive_id;
  std::string_view name;
  int jdbc_id;        // In java.sql.Types.
  int precision = 0;  // The most that any type of the kind has.
};

std::span<const JdbcType> JdbcTypes();
const JdbcType& JdbcTypeOf(const warehouse::Type& type);

hs2::Schema ToSchema(std::span<const warehouse::Column> columns);
hs2::RowSet ToRowSet(std::span<const warehouse::Column> columns, std::span<const warehouse::Batch> batches);
hs2::RowSet LogRowSet(std::vector<std::string> lines);

// Clients decode every string, and some fail at a byte that is no character. As in Hive, it becomes U+FFFD.
void MakeValidUtf8(std::string& text);

}  // namespace skep::gateway

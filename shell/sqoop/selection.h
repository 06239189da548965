#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shell/sqoop/invocation.h"

namespace skep::sqoop {

// The rows that an import takes, as queries that can run side by side.
struct Selection {
  ingest::DatabaseColumns columns;
  std::string whole_query;
  // Each row is in exactly one.
  std::vector<std::string> part_queries;
  // What the next incremental import is to start after.
  std::optional<std::string> last_value;
};

// From --query, unless there is a `table`. Has no parts if `without_rows`.
Result<Selection> Select(const Invocation& invocation, ingest::Database& database,
                         const std::optional<std::string>& table, bool without_rows);

}  // namespace skep::sqoop

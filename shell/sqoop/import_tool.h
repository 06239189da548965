#pragma once

#include <optional>
#include <string>

#include "shell/sqoop/invocation.h"

namespace skep::sqoop {

// Imports `table`, or without one --query, entirely or not at all. With `only_define` it makes an empty Hive table.
Result<void> ImportRows(const Invocation& invocation, const std::optional<std::string>& table, bool only_define);

}  // namespace skep::sqoop

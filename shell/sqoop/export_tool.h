#pragma once

#include "shell/sqoop/invocation.h"

namespace skep::sqoop {

// Writes a folder's or a Hive table's rows into --table, in one transaction.
Result<void> ExportRows(const Invocation& invocation);

}  // namespace skep::sqoop

#pragma once

#include "common/result.h"
#include "warehouse/catalog/catalog.pb.h"
#include "warehouse/commit/change.h"

namespace skep::warehouse {

std::string DefaultDatabaseFolder(std::string_view name);

// The user becomes its owner. Without a location it goes in the warehouse's folder.
Result<void> CreateDatabase(Change& change, pb::Database database);

// `before` is from the change's snapshot. A new location is for new tables, and moves nothing.
Result<void> UpdateDatabase(Change& change, const pb::Database& before, const pb::Database& after);

// Its folder goes only if dropping the tables leaves it empty.
Result<void> DropDatabase(Change& change, const pb::Database& database, bool cascade);

}  // namespace skep::warehouse

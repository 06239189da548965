#pragma once

#include "gateway/metastore/metastore_types.h"
#include "warehouse/catalog/statistics.h"

namespace skep::gateway::metastore {

// For a column of a primitive type.
hms::Statistics ShowStatistics(const warehouse::ColumnStatistics& known, const warehouse::Type& type);

}  // namespace skep::gateway::metastore

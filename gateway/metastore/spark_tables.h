// Spark's data-source tables, made with `USING format`. Spark reads one from its serde property `path`, and takes its
// columns from its table properties. Where Hive has no such format, the rest of the definition is a stand-in.
#pragma once

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

// Makes a definition as Spark sent it true: the location that `path` names, and for CSV and JSON that Skep reads as
// Spark does, their columns and format. Leaves any other table alone.
Result<void> AdaptSparkTable(const Caller& caller, pb::Table& table);

// Keeps `path` in step with a table that has moved, and with the cluster's address.
void ShowSparkPath(const pb::Table& table, std::string url, hms::Parameters& serde_parameters);

}  // namespace skep::gateway::metastore

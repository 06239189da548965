// Tables and partitions, between the catalog's form and the protocol's. Neither direction touches statistics.
#pragma once

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

hms::Table ShowTable(const Caller& caller, const pb::Table& table);
hms::Partition ShowPartition(const Caller& caller, const pb::Table& table, const warehouse::Partition& partition);
std::vector<hms::Column> ShowColumns(const warehouse::TableColumns& columns);

// Lays `sent` over `table`, which keeps its id and its constraints, and completes the definition.
Result<void> ApplyTable(const Caller& caller, const hms::Table& sent, pb::Table& table);
// The same for a partition, which keeps its name.
Result<void> ApplyPartition(const Caller& caller, const pb::Table& table, const hms::Partition& sent,
                            warehouse::Partition& partition);

// For `values` of all the table's keys, or as a client spells a name.
Result<std::string> PartitionNameOf(const pb::Table& table, const Names& values);
Result<std::string> PartitionNameOf(const pb::Table& table, std::string_view name);

// Whether they differ in more than the statistics that Spark keeps among their properties. Whoever may write the files
// may change those.
bool DiffersInSubstance(pb::Table a, pb::Table b);

}  // namespace skep::gateway::metastore

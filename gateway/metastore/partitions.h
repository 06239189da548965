// The calls about partitions.
#pragma once

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

using Partitions = std::vector<hms::Partition>;

// A `limit` that is not positive is none. In `values`, an empty or missing one matches any.
Result<Partitions> GetPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                 int16_t limit);
Result<Partitions> GetMatchingPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                         const Names& values, int16_t limit);
Result<Names> GetPartitionNames(const Caller& caller, const std::string& database, const std::string& table,
                                int16_t limit);
Result<Names> GetMatchingPartitionNames(const Caller& caller, const std::string& database, const std::string& table,
                                        const Names& values, int16_t limit);
Result<Partitions> FilterPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                    const std::string& filter, int16_t limit);
Result<int32_t> CountPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                const std::string& filter);
// Leaves out those that do not exist.
Result<Partitions> GetNamedPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                      const Names& names);

// `Key` is a partition's values, or its name.
template <typename Key>
Result<hms::Partition> GetPartition(const Caller& caller, const std::string& database, const std::string& table,
                                    const Key& key);
template <typename Key>
Result<bool> DropPartition(const Caller& caller, const std::string& database, const std::string& table, const Key& key,
                           bool delete_data, const hms::Context& context);
Result<hms::PartitionsReply> DropRequestedPartitions(const Caller& caller, const hms::DropPartitionsRequest& request);

// Gives those that were added.
Result<hms::PartitionsReply> AddRequestedPartitions(const Caller& caller, const hms::AddPartitionsRequest& request);
Result<int32_t> AddPartitions(const Caller& caller, const Partitions& sent);
Result<hms::Partition> AddPartition(const Caller& caller, const hms::Partition& sent);

Result<void> AlterPartitions(const Caller& caller, const std::string& database, const std::string& table,
                             const Partitions& sent);
Result<void> AlterPartition(const Caller& caller, const std::string& database, const std::string& table,
                            const hms::Partition& sent);
Result<void> RenamePartition(const Caller& caller, const std::string& database, const std::string& table,
                             const Names& values, const hms::Partition& sent);

// For the other calls that name partitions.
Result<std::vector<warehouse::Partition>> FindNamedPartitions(warehouse::Snapshot& snapshot, const pb::Table& table,
                                                              const Names& names);

}  // namespace skep::gateway::metastore

// Statistics, which are given only while they are true of the files. Where Skep has none of its own, it gives back
// those that a client reported. Its own queries never use these.
#pragma once

#include <span>

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

// For each partition, numFiles, totalSize and numRows, as far as they are known and the caller may read the files.
Result<std::vector<hms::Parameters>> CountsOf(warehouse::Snapshot& snapshot, const pb::Table& table,
                                              std::span<const warehouse::Partition> partitions);
// Keeps numRows, if `parameters` say that the client has just counted.
Result<void> RecordRowCount(warehouse::Change& change, const pb::Table& table, const std::string& partition,
                            const hms::Parameters& parameters);

Result<hms::StatisticsReply> GetTableStatistics(const Caller& caller, const hms::TableStatisticsRequest& request);
Result<hms::PartitionStatisticsReply> GetPartitionStatistics(const Caller& caller,
                                                             const hms::StatisticsRequest& request);
// Over all the partitions that it names.
Result<hms::StatisticsReply> GetTotalStatistics(const Caller& caller, const hms::StatisticsRequest& request);

Result<bool> UpdateStatistics(const Caller& caller, const hms::StatisticsUpdate& update);
Result<bool> DeleteTableStatistics(const Caller& caller, const std::string& database, const std::string& table,
                                   const std::string& column);
Result<bool> DeletePartitionStatistics(const Caller& caller, const std::string& database, const std::string& table,
                                       const std::string& partition, const std::string& column);

}  // namespace skep::gateway::metastore

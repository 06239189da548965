#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/catalog/statistics.h"
#include "warehouse/catalog/statistics.pb.h"
#include "warehouse/commit/change.h"

// Writes what catalog/statistics.h reads. Temporary tables have no records, and so no statistics.
namespace skep::warehouse {

// What the statement that wrote a file knows of it.
struct Written {
  uint64_t content = 0;  // Its ContentStamp.
  std::optional<uint64_t> rows;
  std::optional<uint32_t> bucket;
};

// Brings a partition's record up to date as files are added.
class FileLedger {
 public:
  // Keeps what `before` says of the files in `folder`. `table` must outlive this.
  FileLedger(const pb::Table& table, const pb::FilesRecord& before, const pb::FolderListing& folder);

  void Add(std::string_view name, const Written& written, const pb::StorageFormat& format);
  void Save(Change& change, std::string_view partition) &&;

 private:
  const pb::Table& table_;
  pb::FilesRecord record_;
};

// What ANALYZE found in the files of one partition.
struct Analysis {
  Partition partition;
  std::vector<DataFile> files;
  uint64_t rows = 0;
  std::vector<pb::ColumnFacts> columns = {};
};

// Passes over partitions that have been dropped meanwhile. Keeps what is still known of other columns.
Result<void> RecordAnalyses(Change& change, const pb::Table& table, std::span<const Analysis> analyses);

// For each partition, what was reported of its present files, if anything.
Result<std::vector<pb::StatisticsReport>> ReadReports(Snapshot& snapshot, const pb::Table& table,
                                                      std::span<const PartitionFacts> partitions);
Result<void> RecordReport(Change& change, const pb::Table& table, const PartitionFacts& partition,
                          pb::StatisticsReport report);

void ForgetPartition(Change& change, const pb::Table& table, std::string_view partition);
void ForgetTable(Change& change, const pb::Table& table);
// Copies a partition's statistics to the one that takes over its files.
Result<void> CopyFacts(Change& change, const pb::Table& table, std::string_view partition, const pb::Table& target,
                       std::string_view target_partition);

}  // namespace skep::warehouse

#include "gateway/metastore/statistics.h"

#include "common/text.h"
#include "gateway/metastore/column_statistics.h"
#include "gateway/metastore/definitions.h"
#include "gateway/metastore/partitions.h"
#include "gateway/thrift/call.h"
#include "warehouse/catalog/fingerprint.h"
#include "warehouse/ops/facts.h"

namespace skep::gateway::metastore {
namespace {

using warehouse::Change;
using warehouse::Partition;
using warehouse::PartitionFacts;
using warehouse::Snapshot;

// Empty if the caller may not read the files, or Skep cannot.
Result<std::vector<PartitionFacts>> FactsOf(Snapshot& snapshot, const pb::Table& table,
                                            std::span<const Partition> partitions) {
  auto facts = snapshot.Files(partitions).and_then([&](const auto& files) {
    return warehouse::ReadFacts(snapshot, table, partitions, files);
  });
  if (HasCode(facts, Code::kPermissionDenied) || HasCode(facts, Code::kUnsupported) ||
      HasCode(facts, Code::kInvalidArgument) || HasCode(facts, Code::kNotADirectory)) {
    return {};
  }
  return facts;
}

Result<std::vector<hms::ColumnStatistics>> StatisticsOf(Snapshot& snapshot, const pb::Table& table,
                                                        std::span<const PartitionFacts> facts, const Names& columns) {
  std::vector<hms::ColumnStatistics> shown;
  if (facts.empty()) return shown;
  TRY_ASSIGN(const auto own, warehouse::ReadColumnStatistics(snapshot, table, facts));
  TRY_ASSIGN(const auto reports, warehouse::ReadReports(snapshot, table, facts.first(facts.size() == 1 ? 1 : 0)));
  for (const std::string& name : columns) {
    const std::optional<int> position = warehouse::FindColumn(table.columns(), ToLower(name));
    if (!position) continue;
    hms::ColumnStatistics column;
    column.name = table.columns(*position).name();
    column.type = table.columns(*position).type();
    TRY_ASSIGN(const warehouse::Type type, warehouse::ParseType(column.type));
    const uint64_t stamp = warehouse::ColumnStamp(table, *position);
    if (own[*position] && type.IsPrimitive()) {
      column.statistics = ShowStatistics(*own[*position], type);
    } else if (!reports.empty() && reports.front().columns().contains(stamp)) {
      TRY(DecodeThrift(reports.front().columns().at(stamp), column.statistics));
    } else {
      continue;
    }
    shown.push_back(std::move(column));
  }
  return shown;
}

// The table's files as one partition if `names` is empty.
Result<std::vector<Partition>> PartitionsOrWhole(Snapshot& snapshot, const pb::Table& table, const Names& names) {
  if (table.kind() == pb::Table::VIEW) return {};
  return names.empty() && table.partition_keys().empty() ? snapshot.Partitions(table)
                                                         : FindNamedPartitions(snapshot, table, names);
}

Result<void> EditReport(Change& change, const pb::Table& table, const std::string& partition,
                        const std::function<Result<void>(pb::StatisticsReport&)>& edit) {
  TRY_ASSIGN(const auto found,
             PartitionsOrWhole(change.snapshot(), table, partition.empty() ? Names() : Names{partition}));
  if (found.empty()) return Fail(Code::kNotFound, "{} has no files of its own", warehouse::Describe(table, partition));
  TRY_ASSIGN(const auto files, change.snapshot().Files(found));
  TRY_ASSIGN(const auto facts, warehouse::ReadFacts(change.snapshot(), table, found, files));
  TRY_ASSIGN(auto reports, warehouse::ReadReports(change.snapshot(), table, facts));
  TRY(edit(reports.front()));
  return warehouse::RecordReport(change, table, facts.front(), std::move(reports.front()));
}

Result<uint64_t> StampOfColumn(const pb::Table& table, std::string_view name) {
  const std::optional<int> position = warehouse::FindColumn(table.columns(), ToLower(name));
  if (!position) return Fail(Code::kNotFound, "{} has no stored column {}", warehouse::Describe(table), name);
  return warehouse::ColumnStamp(table, *position);
}

}  // namespace

Result<std::vector<hms::Parameters>> CountsOf(Snapshot& snapshot, const pb::Table& table,
                                              std::span<const Partition> partitions) {
  TRY_ASSIGN(const std::vector<PartitionFacts> facts, FactsOf(snapshot, table, partitions));
  TRY_ASSIGN(const std::vector<pb::StatisticsReport> reports, warehouse::ReadReports(snapshot, table, facts));
  std::vector<hms::Parameters> counts(partitions.size());
  for (size_t i = 0; i < facts.size(); ++i) {
    counts[i] = {{"numFiles", std::to_string(facts[i].buckets.size())}, {"totalSize", std::to_string(facts[i].bytes)}};
    if (facts[i].rows || reports[i].has_rows()) {
      counts[i]["numRows"] = std::to_string(facts[i].rows.value_or(reports[i].rows()));
    }
  }
  return counts;
}

Result<void> RecordRowCount(Change& change, const pb::Table& table, const std::string& partition,
                            const hms::Parameters& parameters) {
  const auto sent = parameters.find("numRows");
  if (sent == parameters.end() || !parameters.contains("STATS_GENERATED_VIA_STATS_TASK")) return {};
  const int64_t rows = ParseInt(sent->second).value_or(-1);
  if (rows < 0 || !warehouse::FormatOf(table, table.storage())) return {};
  return EditReport(change, table, partition, [&](pb::StatisticsReport& report) {
    report.set_rows(rows);
    return Result<void>();
  });
}

Result<hms::StatisticsReply> GetTotalStatistics(const Caller& caller, const hms::StatisticsRequest& request) {
  TRY_ASSIGN(Snapshot snapshot, caller.Look());
  TRY_ASSIGN(const pb::Table table, FindTable(snapshot, request.database, request.table));
  TRY_ASSIGN(const std::vector<Partition> partitions, PartitionsOrWhole(snapshot, table, request.partitions));
  TRY_ASSIGN(const std::vector<PartitionFacts> facts, FactsOf(snapshot, table, partitions));
  hms::StatisticsReply reply;
  TRY_ASSIGN(reply.columns, StatisticsOf(snapshot, table, facts, request.columns));
  reply.__set_partitions_found(reply.columns.empty() ? 0 : std::ssize(facts));
  return reply;
}

Result<hms::StatisticsReply> GetTableStatistics(const Caller& caller, const hms::TableStatisticsRequest& request) {
  hms::StatisticsRequest whole;
  whole.database = request.database;
  whole.table = request.table;
  whole.columns = request.columns;
  TRY_ASSIGN(hms::StatisticsReply reply, GetTotalStatistics(caller, whole));
  reply.__isset.partitions_found = false;
  return reply;
}

Result<hms::PartitionStatisticsReply> GetPartitionStatistics(const Caller& caller,
                                                             const hms::StatisticsRequest& request) {
  TRY_ASSIGN(Snapshot snapshot, caller.Look());
  TRY_ASSIGN(const pb::Table table, FindTable(snapshot, request.database, request.table));
  TRY_ASSIGN(const std::vector<Partition> partitions, FindNamedPartitions(snapshot, table, request.partitions));
  TRY_ASSIGN(const std::vector<PartitionFacts> facts, FactsOf(snapshot, table, partitions));
  hms::PartitionStatisticsReply reply;
  for (const PartitionFacts& partition : facts) {
    TRY_ASSIGN(auto columns, StatisticsOf(snapshot, table, {&partition, 1}, request.columns));
    if (!columns.empty()) reply.partitions.emplace(partition.name, std::move(columns));
  }
  return reply;
}

Result<bool> UpdateStatistics(const Caller& caller, const hms::StatisticsUpdate& update) {
  TRY(caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table table, FindTable(change.snapshot(), update.target.database, update.target.table));
    return EditReport(change, table, update.target.partition, [&](pb::StatisticsReport& report) -> Result<void> {
      for (const hms::ColumnStatistics& column : update.columns) {
        TRY_ASSIGN(const uint64_t stamp, StampOfColumn(table, column.name));
        (*report.mutable_columns())[stamp] = EncodeThrift(column.statistics);
      }
      return {};
    });
  }));
  return true;
}

Result<bool> DeleteTableStatistics(const Caller& caller, const std::string& database, const std::string& table,
                                   const std::string& column) {
  return DeletePartitionStatistics(caller, database, table, "", column);
}

Result<bool> DeletePartitionStatistics(const Caller& caller, const std::string& database, const std::string& table,
                                       const std::string& partition, const std::string& column) {
  TRY(caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table found, FindTable(change.snapshot(), database, table));
    return EditReport(change, found, partition, [&](pb::StatisticsReport& report) -> Result<void> {
      if (column.empty()) report.clear_columns();
      if (const auto stamp = StampOfColumn(found, column)) report.mutable_columns()->erase(*stamp);
      return {};
    });
  }));
  return true;
}

}  // namespace skep::gateway::metastore

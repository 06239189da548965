#include "warehouse/ops/facts.h"

#include <unordered_map>
#include <unordered_set>

#include "warehouse/catalog/fingerprint.h"
#include "warehouse/catalog/records.h"
#include "warehouse/commit/ownership.h"

namespace skep::warehouse {
namespace {

// These keep a record within the namenode's limit. What does not fit is simply not known.
constexpr int kMaxFiles = 300'000;
constexpr int kMaxColumns = 5'000;

uint32_t NameHash(std::string_view name) { return static_cast<uint32_t>(TextStamp(name)); }

template <typename Item>
void KeepLast(google::protobuf::RepeatedPtrField<Item>& items, int most) {
  if (items.size() > most) items.DeleteSubrange(0, items.size() - most);
}

pb::FilesRecord Analyzed(const pb::FilesRecord& before, const Analysis& analysis, const pb::StorageFormat& format) {
  pb::FilesRecord record;
  record.set_bucketing(before.bucketing());
  record.set_analyzed_rows(analysis.rows);
  std::unordered_map<uint64_t, pb::FileFacts*> entries;
  for (const pb::FileFacts& file : before.files()) {
    if (!file.has_rows() && !file.has_bucket()) continue;
    pb::FileFacts& kept = *record.add_files() = file;
    kept.clear_analyzed();
    entries.emplace(file.fingerprint(), &kept);
  }
  for (const DataFile& file : analysis.files) {
    if (file.status.length() == 0) continue;
    const uint64_t fingerprint = Fingerprint(file.status.name(), ContentStamp(file.status), format);
    pb::FileFacts*& entry = entries[fingerprint];
    if (entry == nullptr) entry = record.add_files();
    entry->set_fingerprint(fingerprint);
    entry->set_name(NameHash(file.status.name()));
    entry->set_analyzed(true);
    record.set_analyzed_files(record.analyzed_files() + fingerprint);
  }
  KeepLast(*record.mutable_files(), kMaxFiles);
  return record;
}

pb::ColumnsRecord Analyzed(const pb::ColumnsRecord& before, const Analysis& analysis, uint64_t files) {
  pb::ColumnsRecord record;
  record.set_files(files);
  std::unordered_set<uint64_t> fresh;
  for (const pb::ColumnFacts& column : analysis.columns) fresh.insert(column.column());
  for (const pb::ColumnFacts& column : before.columns()) {
    if (before.files() == files && !fresh.contains(column.column())) *record.add_columns() = column;
  }
  record.mutable_columns()->Add(analysis.columns.begin(), analysis.columns.end());
  KeepLast(*record.mutable_columns(), kMaxColumns);
  return record;
}

template <typename Message>
Result<void> CopyRecord(Change& change, const std::string& from, std::string to) {
  Message message;
  TRY_ASSIGN(const bool found, change.snapshot().records().Get(from, message));
  if (found) change.Put(std::move(to), message);
  return {};
}

}  // namespace

FileLedger::FileLedger(const pb::Table& table, const pb::FilesRecord& before, const pb::FolderListing& folder)
    : table_(table) {
  record_.set_bucketing(BucketingStamp(table));
  record_.set_analyzed_files(before.analyzed_files());
  record_.set_analyzed_rows(before.analyzed_rows());
  std::unordered_set<uint32_t> names;
  for (const pb::FileStatus& entry : folder.entries()) names.insert(NameHash(entry.name()));
  for (const pb::FileFacts& file : before.files()) {
    // A file that ANALYZE read may be in a subfolder.
    if (!file.analyzed() && !names.contains(file.name())) continue;
    pb::FileFacts& kept = *record_.add_files() = file;
    if (before.bucketing() != record_.bucketing()) kept.clear_bucket();
  }
}

void FileLedger::Add(std::string_view name, const Written& written, const pb::StorageFormat& format) {
  pb::FileFacts& file = *record_.add_files();
  file.set_fingerprint(Fingerprint(name, written.content, format));
  file.set_name(NameHash(name));
  if (written.rows) file.set_rows(*written.rows);
  if (written.bucket) file.set_bucket(*written.bucket);
}

void FileLedger::Save(Change& change, std::string_view partition) && {
  if (table_.temporary()) return;
  KeepLast(*record_.mutable_files(), kMaxFiles);
  change.Put(FilesKey(table_.id(), partition), record_);
}

Result<void> RecordAnalyses(Change& change, const pb::Table& table, std::span<const Analysis> analyses) {
  std::vector<std::string> names;
  std::vector<std::string> files_keys;
  std::vector<std::string> columns_keys;
  for (const Analysis& analysis : analyses) {
    names.push_back(analysis.partition.name);
    files_keys.push_back(FilesKey(table.id(), names.back()));
    if (!analysis.columns.empty()) columns_keys.push_back(ColumnsKey(table.id(), names.back()));
  }
  TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(table, names));
  TRY_ASSIGN(const auto files, change.snapshot().records().GetAll<pb::FilesRecord>(files_keys));
  TRY_ASSIGN(const auto columns, change.snapshot().records().GetAll<pb::ColumnsRecord>(columns_keys));
  PartitionFormats formats(table);
  auto next_columns = columns.begin();
  for (size_t i = 0; i < analyses.size(); ++i) {
    const Analysis& analysis = analyses[i];
    const pb::ColumnsRecord* columns_before = analysis.columns.empty() ? nullptr : &*next_columns++;
    if (!existing[i]) continue;
    TRY_ASSIGN(const pb::StorageFormat* format, formats.Of(analysis.partition.record.storage()));
    const pb::FilesRecord record = Analyzed(files[i], analysis, *format);
    change.Put(files_keys[i], record);
    if (columns_before == nullptr) continue;
    change.Put(ColumnsKey(table.id(), names[i]), Analyzed(*columns_before, analysis, record.analyzed_files()));
  }
  return {};
}

Result<std::vector<pb::StatisticsReport>> ReadReports(Snapshot& snapshot, const pb::Table& table,
                                                      std::span<const PartitionFacts> partitions) {
  std::vector<std::string> keys;
  for (const PartitionFacts& partition : partitions) keys.push_back(ReportKey(table.id(), partition.name));
  TRY_ASSIGN(auto reports, snapshot.records().GetAll<pb::StatisticsReport>(keys));
  for (size_t i = 0; i < reports.size(); ++i) {
    if (reports[i].files() != partitions[i].fingerprint) reports[i].Clear();
  }
  return reports;
}

Result<void> RecordReport(Change& change, const pb::Table& table, const PartitionFacts& partition,
                          pb::StatisticsReport report) {
  TRY(RequireWriter(change.cluster(), table));
  report.set_files(partition.fingerprint);
  change.Put(ReportKey(table.id(), partition.name), report);
  return {};
}

void ForgetPartition(Change& change, const pb::Table& table, std::string_view partition) {
  change.Delete(FilesKey(table.id(), partition));
  change.Delete(ColumnsKey(table.id(), partition));
  change.Delete(ReportKey(table.id(), partition));
}

void ForgetTable(Change& change, const pb::Table& table) {
  change.DeletePrefix(FilesKey(table.id(), ""));
  change.DeletePrefix(ColumnsKey(table.id(), ""));
  change.DeletePrefix(ReportKey(table.id(), ""));
}

Result<void> CopyFacts(Change& change, const pb::Table& table, std::string_view partition, const pb::Table& target,
                       std::string_view target_partition) {
  TRY(CopyRecord<pb::FilesRecord>(change, FilesKey(table.id(), partition), FilesKey(target.id(), target_partition)));
  return CopyRecord<pb::ColumnsRecord>(change, ColumnsKey(table.id(), partition),
                                       ColumnsKey(target.id(), target_partition));
}

}  // namespace skep::warehouse

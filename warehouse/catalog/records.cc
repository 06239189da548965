#include "warehouse/catalog/records.h"

#include <algorithm>

namespace skep::warehouse {
namespace {

constexpr uint8_t kFormatVersion = 1;
constexpr std::string_view kClaimsPrefix = "folder";

}  // namespace

std::string DatabaseKey(std::string_view name) { return Format("database/{}", name); }

std::string TableKey(std::string_view database, std::string_view name) {
  return Format("{}{}/{}", kTableKeyPrefix, database, name);
}

std::string PartitionKey(uint64_t table, std::string_view name) { return Format("partition/{:016x}/{}", table, name); }

std::string FilesKey(uint64_t table, std::string_view partition) {
  return Format("files/{:016x}/{}", table, partition);
}

std::string ColumnsKey(uint64_t table, std::string_view partition) {
  return Format("columns/{:016x}/{}", table, partition);
}

std::string ReportKey(uint64_t table, std::string_view partition) {
  return Format("report/{:016x}/{}", table, partition);
}

std::string ClaimsKey(const Path& folder) {
  return Format("{}{}{}", kClaimsPrefix, folder, folder.is_root() ? "" : "/");
}

Result<Path> FolderOfClaimsKey(std::string_view key) { return Path::Parse(key.substr(kClaimsPrefix.size())); }

std::string EncodeRecord(const google::protobuf::MessageLite& message) {
  return static_cast<char>(kFormatVersion) + message.SerializeAsString();
}

Result<void> DecodeRecord(const pb::Record& record, google::protobuf::MessageLite& message) {
  const std::string_view bytes = record.value();
  const int version = bytes.empty() ? 0 : static_cast<uint8_t>(bytes.front());
  if (version > kFormatVersion) {
    return Fail(Code::kUnsupported, "the catalog record {} has format {}, which only a newer Skep can read",
                record.key(), version);
  }
  if (version == 0 || !message.ParseFromString(bytes.substr(1))) {
    return Fail(Code::kCorrupt, "the catalog record {} is damaged", record.key());
  }
  return {};
}

Result<std::vector<pb::Record>> RecordReader::Get(std::span<const std::string> keys) {
  if (keys.empty()) return {};
  TRY_ASSIGN(auto records, cluster_.GetRecords(keys, &pin_));
  for (size_t i = 0; i < keys.size(); ++i) versions_[keys[i]] = records[i].version();
  return records;
}

Result<bool> RecordReader::Get(const std::string& key, google::protobuf::MessageLite& message) {
  TRY_ASSIGN(const auto records, Get(std::span(&key, 1)));
  if (records.front().version() == 0) return false;
  TRY(DecodeRecord(records.front(), message));
  return true;
}

Result<std::vector<pb::Record>> RecordReader::Scan(const std::string& prefix) {
  TRY_ASSIGN(auto records, cluster_.ScanRecords(prefix, &pin_));
  Range& range = ranges_[prefix];
  range.count = records.size();
  for (const pb::Record& record : records) range.newest = std::max(range.newest, record.version());
  return records;
}

void RecordReader::RequireUnchanged(pb::Transaction& transaction) const {
  for (const auto& [key, version] : versions_) {
    pb::RecordOp& check = *transaction.add_ops()->mutable_record();
    check.set_action(pb::RecordOp::CHECK);
    check.set_key(key);
    check.set_expected_version(version);
  }
  for (const auto& [prefix, range] : ranges_) {
    pb::RecordOp& check = *transaction.add_ops()->mutable_record();
    check.set_action(pb::RecordOp::CHECK_PREFIX);
    check.set_key(prefix);
    check.set_expected_count(range.count);
    check.set_expected_version(range.newest);
  }
}

}  // namespace skep::warehouse

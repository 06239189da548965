#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/file_system.h"
#include "common/path.h"
#include "common/result.h"

// The keys and the encoding of the catalog's records, as docs/formats/catalog.md describes them.
namespace skep::warehouse {

inline constexpr std::string_view kTableKeyPrefix = "table/";

// With an empty last argument, each of these gives the prefix of all such keys.
std::string DatabaseKey(std::string_view name);
std::string TableKey(std::string_view database, std::string_view name);
std::string PartitionKey(uint64_t table, std::string_view name);
std::string FilesKey(uint64_t table, std::string_view partition);
std::string ColumnsKey(uint64_t table, std::string_view partition);
std::string ReportKey(uint64_t table, std::string_view partition);
// Also the prefix of the keys of every folder below this one.
std::string ClaimsKey(const Path& folder);
Result<Path> FolderOfClaimsKey(std::string_view key);

std::string EncodeRecord(const google::protobuf::MessageLite& message);
// Refuses a record of a newer format.
Result<void> DecodeRecord(const pb::Record& record, google::protobuf::MessageLite& message);

// Reads records from one pin, and remembers what it saw so that a commit can require that it still holds.
class RecordReader {
 public:
  RecordReader(FileSystem& cluster, Pin pin) : cluster_(cluster), pin_(std::move(pin)) {}

  // A missing record has version 0.
  Result<std::vector<pb::Record>> Get(std::span<const std::string> keys);
  // False if there is no such record.
  Result<bool> Get(const std::string& key, google::protobuf::MessageLite& message);
  // A missing record gives an empty message.
  template <typename Message>
  Result<std::vector<Message>> GetAll(std::span<const std::string> keys) {
    TRY_ASSIGN(const auto records, Get(keys));
    std::vector<Message> messages(records.size());
    for (size_t i = 0; i < records.size(); ++i) {
      if (records[i].version() != 0) TRY(DecodeRecord(records[i], messages[i]));
    }
    return messages;
  }
  Result<std::vector<pb::Record>> Scan(const std::string& prefix);

  // Adds operations that fail `transaction` if anything that was read has changed.
  void RequireUnchanged(pb::Transaction& transaction) const;

  FileSystem& cluster() const { return cluster_; }
  const Pin& pin() const { return pin_; }

 private:
  struct Range {
    uint64_t count = 0;
    uint64_t newest = 0;
  };

  FileSystem& cluster_;
  Pin pin_;
  std::map<std::string, uint64_t> versions_;
  std::map<std::string, Range> ranges_;
};

}  // namespace skep::warehouse

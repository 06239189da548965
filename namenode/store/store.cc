#include "namenode/store/store.h"

#include <fcntl.h>
#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <rocksdb/wal_filter.h>

#include "common/files.h"
#include "common/log.h"
#include "namenode/store/clock.h"
#include "namenode/store/keys.h"
#include "namenode/store/zeroed_log.h"

namespace skep::namenode {
namespace {

Result<void> ToResult(const rocksdb::Status& status) {
  if (status.ok()) return {};
  const Code code = status.IsCorruption() ? Code::kCorrupt : Code::kIoError;
  return Fail(code, "the namenode's database: {}", status.ToString());
}

class RequestExpiry : public rocksdb::CompactionFilter {
 public:
  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& value, std::string* /*new_value*/,
              bool* /*value_changed*/) const override {
    if (key[0] != static_cast<char>(keys::Tag::kRequest)) return false;
    const auto made = static_cast<int64_t>(keys::Decode(value.ToStringView()));
    return std::chrono::nanoseconds(WallNanos() - made) > kRequestRetention;
  }
  const char* Name() const override { return "skep.RequestExpiry"; }
};

rocksdb::Options MakeOptions(size_t block_cache_bytes) {
  // Indexes and filters are paged through the block cache too, so neither memory nor start-up grows with the data.
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(block_cache_bytes);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kLZ4Compression;
  // A small write buffer keeps the log, and so its replay at start, short.
  options.write_buffer_size = size_t{32} << 20;
  options.max_write_buffer_number = 3;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.allow_concurrent_memtable_write = false;
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kAbsoluteConsistency;
  options.bytes_per_sync = size_t{1} << 20;
  options.keep_log_file_num = 3;
  options.max_log_file_size = size_t{16} << 20;
  // The queues and leases leave runs of tombstones, which every scan of them would step over.
  options.table_properties_collector_factories.push_back(
      rocksdb::NewCompactOnDeletionCollectorFactory(/*sliding_window_size=*/100'000, /*deletion_trigger=*/90'000));
  return options;
}

// Holds the database's sequence number after the last synced batch, and its complement. It is never ahead of the log.
constexpr const char* kAcknowledgedFile = "ACKNOWLEDGED";

// 0 if the file is missing or torn.
Result<uint64_t> ReadAcknowledged(const std::filesystem::path& folder) {
  auto read = ReadFile(folder / kAcknowledgedFile);
  if (HasCode(read, Code::kNotFound)) return 0;
  TRY_ASSIGN(const std::string bytes, std::move(read));
  const bool whole = bytes.size() == 2 * sizeof(uint64_t) && keys::Decode(bytes, 0) == ~keys::Decode(bytes, 1);
  return whole ? keys::Decode(bytes) : 0;
}

Result<void> RequireAcknowledged(const rocksdb::DB& db, const std::filesystem::path& folder, std::string_view cause) {
  TRY_ASSIGN(const uint64_t acknowledged, ReadAcknowledged(folder));
  if (db.GetLatestSequenceNumber() >= acknowledged) return {};
  return Fail(Code::kCorrupt,
              "the log of the namenode's database is damaged ({}). Restore a backup, or remove {} to start without "
              "the changes after the damage",
              cause, (folder / kAcknowledgedFile).native());
}

// A power cut may tear the log's last batch, which nobody was told of. Damage before it must not roll anything back.
Result<void> OpenDatabase(rocksdb::Options options, const std::filesystem::path& folder,
                          std::unique_ptr<rocksdb::DB>& db) {
  const rocksdb::Status strict = rocksdb::DB::Open(options, folder, &db);
  if (strict.ok()) return RequireAcknowledged(*db, folder, "its end is missing");
  if (!strict.IsCorruption()) return ToResult(strict);
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.create_if_missing = false;
  TRY(ToResult(rocksdb::DB::OpenForReadOnly(options, folder, &db)));
  TRY(RequireAcknowledged(*db, folder, strict.ToString()));
  db.reset();
  LogWarning("dropping the torn end of the database's log: {}", strict.ToString());
  return ToResult(rocksdb::DB::Open(options, folder, &db));
}

// The least key above all that start with `prefix`, whose first byte is a tag.
std::string PrefixEnd(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
  return end;
}

}  // namespace

Snapshot::Snapshot(Store& store, uint64_t version)
    : store_(store), snapshot_(store.db_->GetSnapshot()), version_(version) {}

Snapshot::~Snapshot() { store_.db_->ReleaseSnapshot(snapshot_); }

Result<std::optional<std::string>> Snapshot::Get(std::string_view key) const {
  if (auto cached = store_.cache_.Find(key, version_)) return cached;
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  std::string value;
  const rocksdb::Status status = store_.db_->Get(options, key, &value);
  if (status.IsNotFound()) return std::optional<std::string>();
  TRY(ToResult(status));
  store_.cache_.Offer(key, value, version_);
  return value;
}

Result<std::vector<KeyValue>> Snapshot::Scan(std::string_view prefix, std::string_view from, size_t limit) const {
  const std::string end = PrefixEnd(prefix);
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> cursor(store_.db_->NewIterator(options));
  std::vector<KeyValue> items;
  for (cursor->Seek(std::max(prefix, from)); cursor->Valid() && items.size() < limit; cursor->Next()) {
    items.push_back({.key = cursor->key().ToString(), .value = cursor->value().ToString()});
  }
  TRY(ToResult(cursor->status()));
  return items;
}

Store::Store(size_t value_cache_bytes)
    : env_(NewEnvWithZeroedLogs()),
      gap_check_(NewLogGapCheck()),
      request_expiry_(std::make_unique<RequestExpiry>()),
      cache_(value_cache_bytes) {}

Store::~Store() = default;

Result<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder, size_t cache_bytes, bool create) {
  const size_t value_cache_bytes = cache_bytes / 4;
  std::unique_ptr<Store> store(new Store(value_cache_bytes));
  rocksdb::Options options = MakeOptions(cache_bytes - value_cache_bytes);
  options.env = store->env_.get();
  options.wal_filter = store->gap_check_.get();
  options.create_if_missing = create;
  options.compaction_filter = store->request_expiry_.get();
  TRY(OpenDatabase(std::move(options), folder, store->db_));
  TRY_ASSIGN(store->acknowledged_, OpenFile(folder / kAcknowledgedFile, O_WRONLY | O_CREAT));
  TRY(store->Publish(0));
  return store;
}

std::shared_ptr<const Snapshot> Store::Latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

Result<void> Store::Apply(const Changes& changes) { return Write(changes, /*sync=*/true); }

Result<void> Store::ApplyUnsynced(const Changes& changes) { return Write(changes, /*sync=*/false); }

Result<void> Store::Sync() {
  const uint64_t sequence = db_->GetLatestSequenceNumber();
  TRY(ToResult(db_->SyncWAL()));
  return Acknowledge(sequence);
}

Result<void> Store::Acknowledge(uint64_t sequence) {
  const std::string mark = keys::Encode(sequence) + keys::Encode(~sequence);
  return WithContext(WriteAllAt(acknowledged_.get(), mark, 0), kAcknowledgedFile);
}

Result<void> Store::Write(const Changes& changes, bool sync) {
  rocksdb::WriteBatch batch;
  for (const auto& [key, value] : changes) TRY(ToResult(value ? batch.Put(key, *value) : batch.Delete(key)));
  rocksdb::WriteOptions options;
  options.sync = sync;
  TRY(ToResult(db_->Write(options, &batch)));
  if (sync) TRY(Acknowledge(db_->GetLatestSequenceNumber()));
  const uint64_t version = Latest()->version_ + 1;
  cache_.Advance(changes, version);
  return Publish(version);
}

Result<void> Store::Publish(uint64_t version) {
  auto fresh = std::make_shared<Snapshot>(*this, version);
  TRY(fresh->Load(keys::Make(keys::Tag::kCounters), fresh->counters_));
  std::shared_ptr<const Snapshot> replaced = std::move(fresh);
  const std::scoped_lock lock(mutex_);
  latest_.swap(replaced);
  return {};
}

Result<void> Store::Checkpoint(const std::filesystem::path& folder) {
  rocksdb::Checkpoint* made = nullptr;
  TRY(ToResult(rocksdb::Checkpoint::Create(db_.get(), &made)));
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(made);
  return ToResult(checkpoint->CreateCheckpoint(folder));
}

}  // namespace skep::namenode

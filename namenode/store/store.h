#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>

#include "common/fd.h"
#include "common/result.h"
#include "namenode/store/stored.pb.h"
#include "namenode/store/value_cache.h"
#include "namenode/store/view.h"

namespace rocksdb {
class CompactionFilter;
class DB;
class Env;
class Snapshot;
class WalFilter;
}  // namespace rocksdb

namespace skep::namenode {

// How long the reply to a mutation is kept for a retry.
inline constexpr std::chrono::seconds kRequestRetention = std::chrono::hours(1);

class Store;

// The database after one durable batch. Thread-safe. The Store must outlive it.
class Snapshot : public View {
 public:
  Snapshot(Store& store, uint64_t version);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() override;

  Result<std::optional<std::string>> Get(std::string_view key) const override;
  Result<std::vector<KeyValue>> Scan(std::string_view prefix, std::string_view from, size_t limit) const override;

  const pb::Counters& counters() const { return counters_; }

 private:
  friend class Store;

  Store& store_;
  const rocksdb::Snapshot* snapshot_;
  const uint64_t version_;
  pb::Counters counters_;
};

// The namenode's RocksDB database. Memory use is set by `cache_bytes`, not by the size of the namespace.
class Store {
 public:
  // Without `create`, a missing database is an error.
  static Result<std::unique_ptr<Store>> Open(const std::filesystem::path& folder, size_t cache_bytes, bool create);
  ~Store();

  std::shared_ptr<const Snapshot> Latest() const;
  // Writes and syncs the changes, then makes them the latest state. Call from one thread at a time.
  Result<void> Apply(const Changes& changes);
  // For changes that are durable elsewhere. A power cut may undo the last of them, whole batches at a time.
  Result<void> ApplyUnsynced(const Changes& changes);
  // Makes all that was applied durable. One thread may call it while another is in ApplyUnsynced.
  Result<void> Sync();
  // Writes a consistent copy to `folder`, which must not exist.
  Result<void> Checkpoint(const std::filesystem::path& folder);

 private:
  friend class Snapshot;
  explicit Store(size_t value_cache_bytes);
  Result<void> Write(const Changes& changes, bool sync);
  Result<void> Acknowledge(uint64_t sequence);
  Result<void> Publish(uint64_t version);

  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::WalFilter> gap_check_;
  std::unique_ptr<rocksdb::CompactionFilter> request_expiry_;
  std::unique_ptr<rocksdb::DB> db_;
  Fd acknowledged_;
  ValueCache cache_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> latest_;  // Guarded by mutex_.
};

}  // namespace skep::namenode

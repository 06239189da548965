#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "common/data_dir.h"
#include "namenode/store/store.h"

namespace skep::namenode {

// The namenode's claim on its folder, and the database in it.
struct DataFolder {
  // While dir.needs_format(), the database is new or half made.
  static Result<DataFolder> Open(const std::filesystem::path& path, std::string_view cluster_id, size_t cache_bytes);

  bool has_namespace() const { return store->Latest()->counters().last_inode() != 0; }
  Result<void> FormatIfNew();

  // Where to put a database that is to replace this one.
  std::filesystem::path incoming() const { return dir.path() / "db.incoming"; }
  // Nothing may be using the store. A crash leaves the old database or the new. After a failure `store` may be null.
  Result<void> InstallIncoming();

  DataDir dir;
  std::unique_ptr<Store> store;
  size_t cache_bytes = 0;
};

// Writes a whole data folder, which follows no journal, at `path`.
// It appears under that name only once it is complete and durable.
Result<void> WriteBackup(Store& store, std::string_view cluster_id, const std::filesystem::path& path);

}  // namespace skep::namenode

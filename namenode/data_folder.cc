#include "namenode/data_folder.h"

#include <fcntl.h>

#include <cstdio>

#include "common/files.h"
#include "common/random.h"
#include "namenode/ops/mutations.h"
#include "namenode/store/keys.h"

namespace skep::namenode {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kRole = "namenode";
constexpr std::string_view kDatabase = "db";

Result<void> LeaveJournal(const std::filesystem::path& database) {
  constexpr size_t kSmallCache = 1 << 20;
  TRY_ASSIGN(const auto copy, Store::Open(database, kSmallCache, /*create=*/false));
  return copy->Apply({{keys::Make(keys::Tag::kJournal), std::nullopt}});
}

Result<void> FillAndRename(Store& store, std::string_view cluster_id, const std::filesystem::path& partial,
                           const std::filesystem::path& path) {
  TRY_ASSIGN(DataDir dir, DataDir::Open(partial, kRole, cluster_id, kFormat));
  TRY(store.Checkpoint(partial / kDatabase));
  TRY(LeaveJournal(partial / kDatabase));
  TRY(dir.FinishFormat());
  if (::renameat2(AT_FDCWD, partial.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) != 0) {
    return FailErrno("name the backup {}", path.native());
  }
  return SyncFolder(path.parent_path());
}

}  // namespace

Result<DataFolder> DataFolder::Open(const std::filesystem::path& path, std::string_view cluster_id,
                                    size_t cache_bytes) {
  TRY_ASSIGN(DataDir dir, DataDir::Open(path, kRole, cluster_id, kFormat));
  TRY_ASSIGN(auto store, Store::Open(path / kDatabase, cache_bytes, dir.needs_format()));
  DataFolder folder{.dir = std::move(dir), .store = std::move(store), .cache_bytes = cache_bytes};
  if (folder.has_namespace()) {
    if (folder.dir.needs_format()) TRY(folder.dir.FinishFormat());
  } else if (!folder.dir.needs_format()) {
    return Fail(Code::kCorrupt, "the database in {} has lost its namespace", path.native());
  }
  return folder;
}

Result<void> DataFolder::FormatIfNew() {
  if (has_namespace()) return {};
  LocalJournal journal(*store);
  TRY(Committer(*store, journal).Run(FormatNamespace));
  return dir.FinishFormat();
}

Result<void> DataFolder::InstallIncoming() {
  const std::filesystem::path database = dir.path() / kDatabase;
  store.reset();
  if (::renameat2(AT_FDCWD, incoming().c_str(), AT_FDCWD, database.c_str(), RENAME_EXCHANGE) != 0) {
    return FailErrno("replace {}", database.native());
  }
  TRY(SyncFolder(dir.path()));
  std::error_code ignored;
  std::filesystem::remove_all(incoming(), ignored);
  TRY_ASSIGN(store, Store::Open(database, cache_bytes, /*create=*/false));
  return dir.needs_format() ? dir.FinishFormat() : Result<void>();
}

Result<void> WriteBackup(Store& store, std::string_view cluster_id, const std::filesystem::path& path) {
  if (!path.is_absolute() || !path.has_filename()) {
    return Fail(Code::kInvalidArgument, "the backup folder {} must be an absolute path with no trailing slash",
                path.native());
  }
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) {
    return Fail(Code::kAlreadyExists, "the backup folder {} already exists", path.native());
  }
  const std::filesystem::path partial = Format("{}.partial-{:x}", path.native(), RandomUint64());
  const Result<void> written = FillAndRename(store, cluster_id, partial, path);
  if (!written) std::filesystem::remove_all(partial, ignored);
  return written;
}

}  // namespace skep::namenode

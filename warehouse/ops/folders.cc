#include "warehouse/ops/folders.h"

#include <sys/stat.h>

#include <algorithm>

#include "client/file_system.h"
#include "client/location.h"
#include "warehouse/commit/bin.h"

namespace skep::warehouse {

Result<Path> ResolveFolder(const FileSystem& cluster, std::string_view text) {
  TRY_ASSIGN(Path folder, ResolveClusterPath(cluster, text));
  // The catalog knows folders by their paths, so each must have only one.
  if (!folder.is_root() && folder.Parts().front() == ".reserved") {
    return Fail(Code::kInvalidArgument, "{} is a reserved path; name the folder by its ordinary one", folder);
  }
  return folder;
}

Result<void> AdoptFolder(Change& change, const Path& location, const pb::FolderListing& seen, uint32_t access,
                         std::optional<uint32_t> mode) {
  if (!seen.has_status()) {
    change.RequireUnchanged(location, {});
    change.MakeFolder(location, mode);
    return {};
  }
  if (!seen.status().is_folder()) {
    return Fail(Code::kNotADirectory, "{} is a file; a location must be the folder that holds the files", location);
  }
  change.RequireAccess(location, access);
  return {};
}

Result<void> AdoptFolder(Change& change, const Path& location, uint32_t access) {
  TRY_ASSIGN(const auto seen, change.snapshot().Stat(std::span(&location, 1)));
  return AdoptFolder(change, location, seen.front(), access);
}

Result<void> RequireNotForestalled(Change& change, const Path& location) {
  TRY_ASSIGN(const auto status, change.snapshot().Stat(location));
  if (!status || status->owner() == change.cluster().user()) return {};
  TRY_ASSIGN(const auto parent, change.snapshot().Stat(location.Parent()));
  if (!parent || (parent->mode() & S_ISVTX) == 0 || parent->owner() == status->owner()) return {};
  return Fail(Code::kPermissionDenied,
              "Permission denied: {} already exists and belongs to {}; to use it all the same, name it as the LOCATION",
              location, status->owner());
}

uint32_t AccessNeededBy(const pb::Table& table) { return kRead + kEnter + (OwnsData(table) ? kWrite : 0); }

Result<std::optional<uint32_t>> PartitionFolderMode(Change& change, const pb::Table& table) {
  TRY_ASSIGN(const Path location, Path::Parse(table.location()));
  TRY_ASSIGN(const auto status, change.snapshot().Stat(location));
  if (!status) return std::nullopt;
  const uint32_t mode = status->mode() | 0700;
  if (!status->has_acl()) return mode;
  TRY_ASSIGN(const pb::AclReply acl, change.cluster().GetAcl(location));
  if (std::ranges::any_of(acl.entries(), &pb::AclEntry::is_default)) return mode;
  // The group bits are the ACL's mask. In a folder that inherits no ACL they would all go to the owning group.
  const auto group = std::ranges::find(acl.entries(), pb::AclEntry::GROUP, &pb::AclEntry::kind);
  CHECK(group != acl.entries().end());
  return mode & (07707 | (group->permissions() << 3));
}

Result<void> MoveFolder(Change& change, const Path& from, const Path& to, std::optional<uint32_t> parent_mode) {
  TRY_ASSIGN(const auto target, change.snapshot().Stat(to));
  if (target) return Fail(Code::kAlreadyExists, "cannot move {} to {}, which already exists", from, to);
  change.RequireUnchanged(to, {});
  TRY_ASSIGN(const auto source, change.snapshot().Stat(from));
  if (!source) {
    change.RequireUnchanged(from, {});
    return {};
  }
  change.MakeFolder(to.Parent(), parent_mode);
  change.Move(from, to);
  return {};
}

Result<void> DiscardFolders(Change& change, const pb::Table& table, std::vector<Path> folders, bool purge,
                            const std::function<Result<std::optional<std::string>>(const Path&)>& reason_to_keep) {
  std::ranges::sort(folders);  // So that a folder goes before any that it holds.
  TRY_ASSIGN(const auto seen, change.snapshot().Stat(folders));
  TRY_ASSIGN(Bin bin, Bin::ForTable(change, table, purge));
  for (size_t i = 0; i < folders.size(); ++i) {
    if (!seen[i].status().is_folder()) continue;
    TRY_ASSIGN(const auto reason, reason_to_keep(folders[i]));
    if (reason) {
      change.Notice(Format("the files in {} were kept: {}", folders[i], *reason));
    } else {
      TRY(bin.Discard(folders[i], seen[i].status()));
    }
  }
  return {};
}

}  // namespace skep::warehouse

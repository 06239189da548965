#include "warehouse/ops/deliver.h"

#include <algorithm>
#include <set>

#include "client/file_system.h"
#include "warehouse/catalog/records.h"
#include "warehouse/commit/bin.h"
#include "warehouse/commit/ownership.h"
#include "warehouse/ops/folders.h"
#include "warehouse/ops/partitions.h"
#include "warehouse/ops/permission_limit.h"

namespace skep::warehouse {
namespace {

constexpr std::string_view kExportMark = "user.skep.export";

// The names in use in one folder.
class Names {
 public:
  explicit Names(const pb::FolderListing& listing) {
    for (const pb::FileStatus& entry : listing.entries()) taken_.emplace(entry.name());
  }

  void Release(std::string_view name) { taken_.erase(std::string(name)); }

  // Keeps the extension, which says how the file is compressed.
  std::string Take(const std::string& wanted) {
    const size_t dot = std::min(wanted.rfind('.'), wanted.size());
    std::string name = wanted;
    int& copy = last_copy_[wanted];
    while (!taken_.insert(name).second) {
      name = Format("{}_copy_{}{}", wanted.substr(0, dot), ++copy, wanted.substr(dot));
    }
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> last_copy_;
};

// Puts files into one partition's folder.
class FolderFiller {
 public:
  FolderFiller(Change& change, const Path& folder, const pb::FolderListing& listing)
      : change_(change),
        folder_(folder),
        listing_(listing),
        names_(listing),
        limit_(change.cluster(), folder, listing.status()) {}

  // `keep` may name files at any depth.
  Result<void> Empty(Bin& bin, std::span<const NewFile> keep) {
    change_.RequireUnchanged(folder_, listing_.status());
    std::set<Path> kept;
    for (const NewFile& file : keep) {
      if (folder_.Contains(file.source)) TRY(Move(file));
      kept.insert(file.source);
    }
    emptied_ = true;
    for (const pb::FileStatus& entry : listing_.entries()) {
      TRY_ASSIGN(const Path path, folder_.Child(entry.name()));
      if (!IsData(entry) || kept.contains(path)) continue;
      TRY(bin.Discard(path, entry));
      names_.Release(entry.name());
      TRY(limit_.LowerTo(path, entry));
    }
    return {};
  }

  // Takes out files whose rows the new ones hold.
  Result<void> Supersede(Bin& bin, std::span<const DataFile> files) {
    TRY(RequireSameFiles(change_, files));
    for (const DataFile& file : files) {
      TRY_ASSIGN(const Path path, Path::Parse(file.path));
      TRY(bin.Discard(path, file.status));
      TRY(limit_.LowerTo(path, file.status));
      if (path.Parent() == folder_) names_.Release(path.name());
    }
    return {};
  }

  Result<void> StandInFor(const DataFile& original) {
    TRY_ASSIGN(const Path path, Path::Parse(original.path));
    return limit_.LowerTo(path, original.status);
  }

  // Adds a user's file, with the owner and permissions that it has, and returns its path.
  Result<Path> Move(const NewFile& file) {
    if (file.source.Parent() == folder_ || (emptied_ && folder_.Contains(file.source))) return file.source;
    TRY_ASSIGN(Path target, FreePath(file));
    change_.Move(file.source, target);
    return target;
  }

  // Adds a staged file as if it had been written here, and returns its path.
  Result<Path> Publish(const NewFile& file) {
    TRY_ASSIGN(Path target, FreePath(file));
    change_.MoveIntoNewFile(file.source, target, limit_.mode());
    return target;
  }

 private:
  Result<Path> FreePath(const NewFile& file) {
    TRY_ASSIGN(Path target, folder_.Child(names_.Take(file.name)));
    // Where the whole folder is required to be unchanged, no other writer can have taken the name.
    if (!emptied_ && listing_.has_status() && !change_.IsGone(target)) change_.RequireUnchanged(target, {});
    return target;
  }

  Change& change_;
  const Path& folder_;
  const pb::FolderListing& listing_;
  Names names_;
  PermissionLimit limit_;
  bool emptied_ = false;
};

bool IsSameVersion(const pb::FileStatus& was, const pb::FileStatus& is) {
  return was.inode() == is.inode() && was.content_version() == is.content_version();
}

Result<void> RequireSameFolders(Snapshot& began, std::span<const Path> folders,
                                std::span<const pb::FolderListing> listings) {
  TRY_ASSIGN(const auto before, began.Stat(folders));
  for (size_t i = 0; i < folders.size(); ++i) {
    if (!IsSameVersion(before[i].status(), listings[i].status())) {
      return Fail(Code::kConflict, "{} changed while the statement ran; nothing was overwritten", folders[i]);
    }
  }
  return {};
}

// Records a partition that is new, and makes sure that its files can all be read in one way.
Result<void> Register(Change& change, const Delivery& delivery, const Partition& partition, bool is_new) {
  const pb::Table& table = delivery.table;
  if (partition.name.empty()) return {};
  const pb::TableStorage& current = partition.record.storage();
  const pb::TableStorage& wanted =
      delivery.written_as ? *delivery.written_as : (delivery.overwrite ? table.storage() : current);
  if (!is_new && wanted.SerializeAsString() == current.SerializeAsString()) return {};
  if (!is_new && !delivery.overwrite) {
    TRY_ASSIGN(const auto old_format, FormatOf(table, current));
    TRY_ASSIGN(const auto new_format, FormatOf(table, wanted));
    if (old_format.SerializeAsString() == new_format.SerializeAsString()) return {};
    return Fail(Code::kFailedPrecondition,
                "{} is stored differently from the table; name it in a static PARTITION clause, or overwrite it",
                Describe(table, partition.name));
  }
  pb::PartitionRecord record = partition.record;
  *record.mutable_storage() = wanted;
  change.Put(PartitionKey(table.id(), partition.name), record);
  return {};
}

bool BringsFacts(const Delivery& delivery) {
  const auto is_known = [](const NewFile& file) { return file.written.has_value(); };
  return delivery.written_as || std::ranges::any_of(delivery.files, [&](const auto& entry) {
           return std::ranges::any_of(entry.second, is_known);
         });
}

// Puts the partition's new files in, and records what is known of them.
Result<void> Fill(Change& change, const Delivery& delivery, const std::string& partition, FolderFiller& filler,
                  FileLedger ledger, const pb::StorageFormat& format) {
  for (const NewFile& file : delivery.files.at(partition)) {
    TRY_ASSIGN(const Path path, delivery.written_as || delivery.uploaded ? filler.Publish(file) : filler.Move(file));
    if (file.written) ledger.Add(path.name(), *file.written, format);
  }
  if (BringsFacts(delivery)) std::move(ledger).Save(change, partition);
  return {};
}

// For each partition, the record that its new files are to be added to.
Result<std::vector<pb::FilesRecord>> RecordsToExtend(Change& change, const Delivery& delivery) {
  if (delivery.overwrite || !BringsFacts(delivery)) return std::vector<pb::FilesRecord>(delivery.files.size());
  std::vector<std::string> keys;
  keys.reserve(delivery.files.size());
  for (const auto& [name, files] : delivery.files) keys.push_back(FilesKey(delivery.table.id(), name));
  return change.snapshot().records().GetAll<pb::FilesRecord>(keys);
}

Result<void> RequireExported(Change& change, const Path& path, const pb::FileStatus& entry) {
  if (!entry.is_folder()) {
    TRY_ASSIGN(const pb::XattrsReply reply, change.cluster().GetXattrs(path));
    const auto is_mark = [](const pb::Xattr& xattr) { return xattr.name() == kExportMark; };
    if (std::ranges::any_of(reply.xattrs(), is_mark)) return {};
  }
  return Fail(Code::kNotEmpty, "will not overwrite {}: no export wrote {}; remove it, or export to a new folder",
              path.Parent(), path);
}

Result<void> RequireReadableBySpark(const Delivery& delivery) {
  const pb::Table& table = delivery.table;
  if (SparkProvider(table) && FindProperty(table.properties(), "spark.sql.sources.schema.numBuckets")) {
    return Fail(Code::kUnsupported, "only Spark can write {}: its buckets have another hash and other file names",
                Describe(table));
  }
  if (table.has_stand_in() && delivery.written_as) {
    return Fail(Code::kUnsupported, "only Spark can write rows to {}, made with USING {}", Describe(table),
                SparkProvider(table).value_or(""));
  }
  return {};
}

}  // namespace

Result<void> RequireSameTable(Change& change, const pb::Table& table) {
  if (table.temporary()) return {};
  pb::Table current;
  TRY_ASSIGN(const bool exists, change.snapshot().records().Get(TableKey(table.database(), table.name()), current));
  if (exists && current.SerializeAsString() == table.SerializeAsString()) return {};
  return Fail(Code::kConflict, "{} was {} while the statement ran; nothing was written", Describe(table),
              exists ? "changed" : "dropped or renamed");
}

Result<void> RequireSameFiles(Change& change, std::span<const DataFile> files) {
  std::vector<Path> paths;
  for (const DataFile& file : files) {
    TRY_ASSIGN(Path path, Path::Parse(file.path));
    paths.push_back(std::move(path));
  }
  TRY_ASSIGN(const auto now, change.snapshot().Stat(paths));
  for (size_t i = 0; i < files.size(); ++i) {
    if (!IsSameVersion(files[i].status, now[i].status())) {
      return Fail(Code::kConflict, "{} changed while the statement ran; nothing was written", paths[i]);
    }
    change.RequireUnchanged(paths[i], files[i].status);
  }
  return {};
}

Result<void> Deliver(Change& change, Snapshot& began, const Delivery& delivery) {
  const pb::Table& table = delivery.table;
  TRY(RequireSameTable(change, table));
  TRY(RequireWriter(change.cluster(), table));
  TRY(RequireReadableBySpark(delivery));
  std::vector<std::string> names;
  names.reserve(delivery.files.size());
  for (const auto& [name, files] : delivery.files) names.push_back(name);
  TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(table, names));
  std::vector<Partition> partitions;
  std::vector<Path> folders;
  for (size_t i = 0; i < names.size(); ++i) {
    TRY_ASSIGN(Partition partition,
               existing[i] ? *existing[i] : MakePartition(table, names[i], NewPartitionRecord(table)));
    folders.push_back(partition.location);
    partitions.push_back(std::move(partition));
  }
  TRY_ASSIGN(const auto listings, change.snapshot().List(folders));
  TRY_ASSIGN(const auto folder_mode, PartitionFolderMode(change, table));
  TRY_ASSIGN(Bin bin, Bin::ForTable(change, table, /*purge=*/false));
  TRY_ASSIGN(const auto records, RecordsToExtend(change, delivery));
  TRY_ASSIGN(const pb::StorageFormat format, FormatOf(table, delivery.written_as.value_or(table.storage())));
  if (delivery.overwrite) {
    TRY(RequireSameFolders(began, folders, listings));
    TRY_ASSIGN(const Path location, Path::Parse(table.location()));
    TRY(change.claims().Load(location));
  }

  for (size_t i = 0; i < partitions.size(); ++i) {
    if (!change.ReserveForWriting(folders[i])) {
      return Fail(Code::kInvalidArgument, "the statement writes {} more than once", folders[i]);
    }
    TRY(Register(change, delivery, partitions[i], /*is_new=*/!existing[i]));
    TRY(AdoptFolder(change, folders[i], listings[i], kWrite + kEnter, folder_mode));
    FolderFiller filler(change, folders[i], listings[i]);
    for (const DataFile& original : delivery.originals) TRY(filler.StandInFor(original));
    if (delivery.overwrite && listings[i].has_status()) {
      TRY(RequireReplaceable(change, table, partitions[i]));
      TRY(filler.Empty(bin, delivery.files.at(names[i])));
    }
    if (const auto merged = delivery.merged.find(names[i]); merged != delivery.merged.end()) {
      TRY(RequireReplaceable(change, table, partitions[i]));
      TRY(filler.Supersede(bin, merged->second));
    }
    TRY(Fill(change, delivery, names[i], filler, FileLedger(table, records[i], listings[i]), format));
  }
  return {};
}

Result<void> Truncate(Change& change, const pb::Table& table, std::span<const Partition> partitions) {
  if (!OwnsData(table)) {
    return Fail(Code::kFailedPrecondition, "cannot truncate {}, which is external and does not own its files",
                Describe(table));
  }
  TRY(RequireWriter(change.cluster(), table));
  TRY_ASSIGN(const Path location, Path::Parse(table.location()));
  TRY(change.claims().Load(location));
  std::vector<Path> folders;
  for (const Partition& partition : partitions) folders.push_back(partition.location);
  TRY_ASSIGN(const auto listings, change.snapshot().List(folders));
  TRY_ASSIGN(Bin bin, Bin::ForTable(change, table, /*purge=*/false));
  for (size_t i = 0; i < partitions.size(); ++i) {
    TRY(RequireReplaceable(change, table, partitions[i]));
    TRY(FolderFiller(change, folders[i], listings[i]).Empty(bin, {}));
  }
  return {};
}

Result<void> Export(Change& change, const Path& folder, std::span<const NewFile> files) {
  if (!change.ReserveForWriting(folder)) {
    return Fail(Code::kInvalidArgument, "the statement writes {} more than once", folder);
  }
  TRY_ASSIGN(const auto listings, change.snapshot().List(std::span(&folder, 1)));
  const pb::FolderListing& listing = listings.front();
  TRY(AdoptFolder(change, folder, listing, kWrite + kEnter));
  for (const pb::FileStatus& entry : listing.entries()) {
    TRY_ASSIGN(const Path path, folder.Child(entry.name()));
    if (IsData(entry)) TRY(RequireExported(change, path, entry));
  }
  Bin bin(change, folder);
  FolderFiller filler(change, folder, listing);
  TRY(filler.Empty(bin, {}));
  for (const NewFile& file : files) {
    TRY_ASSIGN(const Path path, filler.Publish(file));
    change.SetXattr(path, kExportMark, "");
  }
  return {};
}

}  // namespace skep::warehouse

#include "client/commands/tree_copier.h"

#include <set>

#include "client/commands/checksum.h"
#include "client/commands/crc_file.h"

namespace skep::commands {

TreeCopier::TreeCopier(Shell& shell, const Destination& destination, const CopyOptions& options)
    : shell_(shell), destination_(destination), options_(options), progress_(shell.console()), pool_(options.threads) {}

void TreeCopier::CopyAll(std::span<const Item> sources) {
  std::set<std::string_view> names;
  shell_.ForEach(sources, [&](const Item& source) -> Result<void> {
    // A second source of one name must see what the first has left.
    if (!names.insert(source.entry->name()).second || source.path.ends_with(kCopyingSuffix)) WaitUntilQueued(0);
    TRY_ASSIGN(const Item target, destination_.TargetOf(source));
    return Copy(source, target, options_.remove_sources);
  });
  WaitUntilQueued(0);
  for (const auto& finish : finishing_) {
    if (!shell_.stopped()) shell_.Report(finish());
  }
}

Result<void> TreeCopier::CopyInput(const Item& dash) {
  TRY_ASSIGN(const Item target, destination_.TargetOf({.store = dash.store, .shown = dash.shown, .path = dash.path}));
  TRY(CheckReplaceable(target));
  ++progress_.files_found;
  return Write(*MakeDescriptorSource(shell_.input()), target, options_.file);
}

Result<void> TreeCopier::Copy(const Item& source, const Item& target, bool remove) {
  TRY(CheckInterrupt());
  if (options_.remove_sources && target.is_folder()) return PathError(Code::kAlreadyExists, target.shown);
  return source.is_folder() ? CopyFolder(source, target, remove) : QueueFile(source, target, remove);
}

Result<void> TreeCopier::CopyFolder(const Item& source, const Item& target, bool remove) {
  if (target.entry && !target.is_folder()) return PathError(Code::kNotADirectory, target.shown);
  if (target.entry && target.entry->is_link && target.path != destination_.item().path) {
    return Fail(Code::kPermissionDenied, "`{}': Is a link, which may lead out of the destination", target.shown);
  }
  const bool is_link = source.entry->is_link;
  if (is_link) TRY(shell_.CheckDescent(source));
  if (!target.entry) {
    const auto mode = options_.preserved.mode ? (source.entry->mode & 0777) | 0700 : shell_.settings().folder_mode();
    TRY(target.store->MakeFolders(target.path, mode));
  }
  TRY(shell_.ForEachChild(source, [&](const Item& child) -> Result<void> {
    // The file before it may be using this very name while it is copied.
    if (child.path.ends_with(kCopyingSuffix)) WaitUntilQueued(0);
    Item child_target = target.Child(child.entry->name());
    if (target.entry) {
      TRY_ASSIGN(child_target.entry, target.store->Find(child_target.path));
    }
    return Copy(child, child_target, remove && !is_link);
  }));
  finishing_.emplace_back([this, source, target, remove, is_link]() -> Result<void> {
    TRY(options_.preserved.Apply(source, target));
    if (!remove || (is_link && shell_.exit_code() != 0)) return {};
    return source.store->Delete(source.path, false);
  });
  return {};
}

Result<void> TreeCopier::QueueFile(const Item& source, const Item& target, bool remove) {
  // A pipe that the user names is a stream to copy. One that lies in a folder could block for ever.
  if (source.entry->is_special && shell_.depth() > 0) {
    return Fail(Code::kUnsupported, "`{}': Is not a regular file", source.shown);
  }
  TRY(CheckReplaceable(target));
  const bool onto_itself = source.store == target.store && target.entry && target.entry->inode == source.entry->inode;
  if (onto_itself && (remove || PlacementOf(target) != Placement::kStaged)) return IdenticalError(source, target);

  ++progress_.files_found;
  progress_.bytes_found += source.entry->length;
  WaitUntilQueued(options_.queue_size + options_.threads - 1);
  const std::lock_guard lock(mutex_);
  ++queued_;
  pool_.Submit([this, source, target, remove] {
    if (!shell_.stopped()) shell_.Report(CopyFile(source, target, remove));
    ++progress_.files_done;
    const std::lock_guard done(mutex_);
    --queued_;
    file_done_.notify_one();
  });
  return {};
}

Result<bool> TreeCopier::MaySkip(const Item& source, const Item& target) const {
  if (options_.skip == Skip::kNone || !target.entry) return false;
  if (options_.skip == Skip::kExisting) return true;
  if (source.entry->length != target.entry->length) return false;
  if (options_.skip == Skip::kSameLength || source.entry->modify_time == target.entry->modify_time) return true;
  TRY_ASSIGN(const uint32_t theirs, Crc32cOf(source));
  // A damaged copy is one to replace.
  return Crc32cOf(target) == theirs;
}

Result<void> TreeCopier::CopyFile(const Item& source, const Item& target, bool remove) {
  TRY_ASSIGN(const bool skipped, MaySkip(source, target));
  if (skipped) {
    progress_.bytes_done += source.entry->length;
    // An interrupted copy may have got no further than the bytes.
    return options_.skip == Skip::kSameContent ? options_.preserved.Apply(source, target) : Result<void>();
  }
  TRY_ASSIGN(const std::unique_ptr<FileSource> bytes, source.store->Open(source.path));
  NewFile file = options_.file;
  if (options_.preserved.replication) file.replication = source.entry->replication;
  if (options_.preserved.block_size) file.block_size = source.entry->block_size;
  // From the start, so that others cannot read a private file while it is copied.
  if (options_.preserved.mode) file.mode = (source.entry->mode & 0777) | 0600;
  TRY(Write(*bytes, target, file));
  if (PlacementOf(target) != Placement::kThrough || !target.entry->is_special) {
    if (options_.write_crc_files) TRY(WriteCrcFile(*target.store, target.path, file));
    TRY(options_.preserved.Apply(source, target));
  }
  return remove ? source.store->Delete(source.path, false) : Result<void>();
}

Result<void> TreeCopier::CheckReplaceable(const Item& target) const {
  if (target.entry && (target.is_folder() || !options_.overwrite)) return PathError(Code::kAlreadyExists, target.shown);
  return {};
}

Result<void> TreeCopier::Write(Source& source, const Item& target, const NewFile& file) {
  const WriteOptions options{.file = file, .overwrite = options_.overwrite, .placement = PlacementOf(target)};
  Result<void> written = WriteWholeFile(*target.store, target.path, options,
                                        [&](Sink& sink) { return Pump(source, sink, &progress_.bytes_done); });
  return HasCode(written, Code::kAlreadyExists) ? PathError(Code::kAlreadyExists, target.shown) : written;
}

Placement TreeCopier::PlacementOf(const Item& target) const {
  return PlacementFor(target, target.path == destination_.item().path, options_.direct);
}

void TreeCopier::WaitUntilQueued(size_t at_most) {
  std::unique_lock lock(mutex_);
  file_done_.wait(lock, [&] { return queued_ <= at_most; });
}

}  // namespace skep::commands

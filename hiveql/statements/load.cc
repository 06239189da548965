#include "client/copy.h"
#include "client/file_system.h"
#include "client/glob.h"
#include "client/location.h"
#include "common/fault.h"
#include "common/lost_pin.h"
#include "common/threads.h"
#include "hiveql/statements/resolve.h"
#include "hiveql/statements/rewrite.h"
#include "hiveql/statements/statements.h"
#include "hiveql/statements/table_files.h"
#include "warehouse/commit/bin.h"
#include "warehouse/commit/ownership.h"

namespace skep::hiveql {
namespace {

using warehouse::Change;
using warehouse::Delivery;
using warehouse::Snapshot;

struct Source {
  Path path;
  pb::FileStatus status;
  std::optional<warehouse::Written> facts = {};
};

Result<std::vector<Path>> MatchOnCluster(const Location& location, FileSystem& cluster) {
  TRY(CheckOnCluster(cluster, location));
  TRY_ASSIGN(const Path home, HomeFolder(cluster.user()));
  const std::string pattern = AbsolutePath(location.path, home.str());
  TRY_ASSIGN(const auto entries, Glob(*MakeClusterStore(cluster), pattern));
  if (entries.empty()) return Fail(Code::kNotFound, "no files match {}", pattern);
  std::vector<Path> paths;
  for (const Entry& entry : entries) {
    TRY_ASSIGN(Path path, Path::Parse(entry.path));
    paths.push_back(std::move(path));
  }
  return paths;
}

Result<void> AddSource(Path path, pb::FileStatus status, std::vector<Source>& sources) {
  if (!warehouse::IsDataName(status.name())) return {};
  if (status.is_folder()) {
    return Fail(Code::kIsADirectory, "{} is a folder inside the one to load; LOAD takes one level of files", path);
  }
  // A link that was moved could lead elsewhere, or nowhere.
  if (status.kind() != pb::REGULAR || !status.link_target().empty()) {
    return Fail(Code::kInvalidArgument, "{} is a symbolic link, a FIFO or a socket; LOAD moves regular files", path);
  }
  if (status.open()) return Fail(Code::kBusy, "{} is still open for writing", path);
  sources.push_back({std::move(path), std::move(status)});
  return {};
}

// The files among `matches`, and those in the folders among them.
Result<std::vector<Source>> ListSources(std::span<const Path> matches, Snapshot& snapshot) {
  TRY_ASSIGN(auto listings, snapshot.List(matches));
  std::vector<Source> sources;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (!listings[i].has_status()) return Fail(Code::kNotFound, "{} no longer exists", matches[i]);
    const pb::FileStatus& status = listings[i].status();
    if (!status.is_folder()) TRY(AddSource(matches[i], status, sources));
    // A glob passes over hidden folders, such as a job's _temporary.
    if (matches.size() > 1 && !warehouse::IsDataName(status.name())) continue;
    for (pb::FileStatus& entry : *listings[i].mutable_entries()) {
      TRY_ASSIGN(Path path, matches[i].Child(entry.name()));
      TRY(AddSource(std::move(path), std::move(entry), sources));
    }
  }
  return sources;
}

// An existing partition keeps its own format, unless it is overwritten.
Result<void> CheckFormats(const Delivery& delivery, const std::string& name, std::span<Source> sources, Snapshot& began,
                          FileSystem& cluster) {
  const pb::Table& table = delivery.table;
  TRY_ASSIGN(const auto existing, began.FindPartitions(table, std::span(&name, 1)));
  const std::optional<warehouse::Partition>& partition = existing.front();
  const pb::TableStorage& storage = partition && !delivery.overwrite ? partition->record.storage() : table.storage();
  return ParallelFor(sources.size(), kCopyThreads, [&](size_t i) -> Result<void> {
    TRY_ASSIGN(sources[i].facts, CheckFileFormat(table, storage, sources[i].path, cluster));
    return {};
  });
}

// The originals leave their place as in any LOAD, but for the trash.
Result<void> LoadIntoBuckets(Delivery delivery, const std::string& name, std::span<const Source> sources,
                             Snapshot& began, Snapshot& reading, StatementContext& context) {
  TRY_ASSIGN(const auto existing, began.FindPartitions(delivery.table, std::span(&name, 1)));
  TRY_ASSIGN(const auto partition,
             existing.front() ? *existing.front() : warehouse::MakePartition(delivery.table, name, {}));
  delivery.written_as = existing.front() && !delivery.overwrite ? partition.record.storage() : delivery.table.storage();
  pb::Table layout = delivery.table;
  *layout.mutable_storage() = *delivery.written_as;
  std::vector<warehouse::DataFile> files;
  for (const Source& source : sources) files.push_back({source.path.str(), source.status});
  TRY_ASSIGN(Staged staged, RewriteFiles(std::move(layout), files, reading, context));
  delivery.files[name] = std::move(staged.files.front().at(""));
  if (!delivery.uploaded) delivery.originals = std::move(files);

  return Commit(context, [&](Change& change) -> Result<void> {
    TRY(warehouse::Deliver(change, began, delivery));
    if (delivery.uploaded) return {};
    TRY(warehouse::RequireSameFiles(change, delivery.originals));
    warehouse::Bin bin(change, sources.front().path.Parent());
    for (const Source& source : sources) {
      // An overwrite of the folder that holds it has taken it already.
      if (!delivery.overwrite || !partition.location.Contains(source.path))
        TRY(bin.Discard(source.path, source.status));
    }
    return {};
  });
}

Result<void> LoadMatches(const ast::Load& load, Delivery delivery, const std::string& name,
                         const std::vector<Path>& matches, Snapshot& began, StatementContext& context) {
  TRY_ASSIGN(Snapshot reading, Snapshot::Open(context.fs));
  TRY_ASSIGN(auto sources, ListSources(matches, reading));
  if (sources.empty()) {
    return Fail(Code::kNotFound, "{} has no files to load; names that start with _ or . do not count", load.path);
  }
  if (context.settings.Bool("hive.fileformat.check")) {
    TRY(WithContext(CheckFormats(delivery, name, sources, began, context.fs), Format("cannot load {}", load.path)));
  }
  if (delivery.table.has_buckets()) {
    return LoadIntoBuckets(std::move(delivery), name, sources, began, reading, context);
  }

  for (const Source& source : sources)
    delivery.files[name].push_back({source.path, std::string(source.path.name()), source.facts});
  return Commit(context, [&](Change& change) {
    for (const Source& source : sources) change.RequireAccess(source.path, warehouse::kRead);
    return warehouse::Deliver(change, began, delivery);
  });
}

}  // namespace

Result<void> Run(const ast::Load& load, StatementContext& context) {
  const Position& position = load.table.position;
  TRY_ASSIGN(const Location location, Location::Parse(load.path));
  std::optional<Scratch> inbox;
  return RepeatOnLostPin([&]() -> Result<void> {
    TRY_ASSIGN(Snapshot began, OpenSnapshot(context));
    Delivery delivery;
    delivery.overwrite = load.overwrite;
    delivery.uploaded = load.local || location.IsLocal();
    TRY_ASSIGN(delivery.table, ResolveTable(load.table, began, context));
    TRY_ASSIGN(const std::string name, ResolvePartitionName(load.partition, delivery.table, position));
    TRY(At(position, warehouse::RequireWriter(context.fs, delivery.table)));

    if (delivery.uploaded && !inbox) {
      TRY_ASSIGN(Scratch scratch, context.fs.CreateScratch());
      TRY(context.client.Upload(load.path, inbox.emplace(std::move(scratch)).path()));
      TRY(FaultPoint("warehouse.uploaded"));
    }
    TRY_ASSIGN(const std::vector<Path> matches,
               inbox ? std::vector{inbox->path()} : MatchOnCluster(location, context.fs));
    return LoadMatches(load, std::move(delivery), name, matches, began, context);
  });
}

}  // namespace skep::hiveql

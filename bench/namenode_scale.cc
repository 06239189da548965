// bench_namenode_scale HOME [FILES [FOLDER_ENTRIES]]
//
// Fills a real namenode in the new folder HOME, and prints its memory, its time to serve after SIGKILL, and what a
// huge folder costs. One file in twenty has a block on three datanodes, which this program plays: no bytes are stored.
// The others are empty, since those can be made a thousand to a call.
#include <algorithm>

#include "bench/measures.h"
#include "client/file_system.h"
#include "common/files.h"
#include "common/random.h"
#include "common/text.h"
#include "common/threads.h"
#include "shell/cluster/local_cluster.h"

namespace skep::bench {
namespace {

constexpr size_t kFilesPerFolder = 1000;
constexpr size_t kFilesPerBlock = 20;
constexpr int kWriters = 128;
constexpr int kDatanodes = 3;

Path FileAt(size_t index) { return At(Format("/files/{}/part-{:08}", index / kFilesPerFolder, index)); }

Result<void> PlayDatanodes(FileSystem& fs) {
  for (int node = 1; node <= kDatanodes; ++node) {
    pb::RegisterDatanodeRequest request;
    request.mutable_datanode()->set_id(std::to_string(node));
    request.mutable_datanode()->set_host("played.invalid");
    request.mutable_datanode()->set_port(node);
    request.mutable_stats()->set_remaining(uint64_t{1} << 50);
    TRY(fs.Call(nn::kRegisterDatanode, request));
  }
  return {};
}

Result<void> FillFolder(FileSystem& fs, size_t first, size_t end) {
  pb::Transaction empty_files;
  for (size_t index = first; index < end; ++index) {
    if (index % kFilesPerBlock == 0) {
      TRY(WritePlayedFile(fs, FileAt(index), 1, 4096, [](const pb::LocatedBlock&) {}));
    } else {
      empty_files.add_ops()->mutable_create()->set_path(FileAt(index).str());
    }
  }
  TRY(fs.Commit(empty_files));
  return {};
}

Result<void> ReadAtRandom(FileSystem& fs, size_t files) {
  const size_t index = RandomUint64() % files;
  TRY_ASSIGN(const pb::LocatedFile file, fs.Locate(FileAt(index)));
  if (index % kFilesPerBlock == 0 && (file.blocks_size() != 1 || file.blocks(0).locations_size() != kDatanodes)) {
    return Fail(Code::kInternal, "{} has lost its block or its locations", file.path());
  }
  return {};
}

Result<void> MeasureFolder(FileSystem& fs, std::string_view name, size_t entries) {
  const Path folder = At(Format("/{}", name));
  TRY(fs.Mkdir(folder));
  for (size_t next = 0; next < entries;) {
    pb::Transaction transaction;
    for (const size_t end = std::min(entries, next + kFilesPerFolder); next < end; ++next) {
      transaction.add_ops()->mutable_create()->set_path(Format("{}/part-{:08}", folder, next));
    }
    TRY(fs.Commit(transaction));
  }
  size_t listed = 0;
  TRY(PrintMilliseconds(Format("{}_list", name), [&] {
    return fs.ForEachEntry(folder, [&](pb::FileStatus&) -> Result<void> {
      ++listed;
      return {};
    });
  }));
  if (listed != entries) return Fail(Code::kInternal, "listed {} of {} entries", listed, entries);
  // Tells the cost of the first commit after so much work from that of the rename.
  TRY(PrintMilliseconds(Format("{}_next_mkdir", name), [&] { return fs.Mkdir(At(Format("/tmp/after_{}", name))); }));
  TRY(PrintMilliseconds(Format("{}_rename", name), [&] { return fs.Rename(folder, At("/tmp/moved")); }));
  return PrintMilliseconds(Format("{}_delete", name), [&] { return fs.Delete(At("/tmp/moved"), true); });
}

Result<void> Measure(const Config& config, const LocalCluster& cluster, size_t files, size_t entries) {
  TRY(cluster.StartServers({&kNamenode, 1}));
  TRY_ASSIGN(const Secret secret, Secret::Load(config.key_file()));
  TRY_ASSIGN(auto fs, FileSystem::Connect(config, secret, Identity::Service()));
  TRY(PlayDatanodes(*fs));
  {
    const PeriodicTask heartbeats(std::chrono::seconds(3), [&] { (void)PlayDatanodes(*fs); });
    TRY(PrintRate("files_written", files, [&] {
      return ParallelFor((files + kFilesPerFolder - 1) / kFilesPerFolder, kWriters, [&](size_t folder) {
        return FillFolder(*fs, folder * kFilesPerFolder, std::min(files, (folder + 1) * kFilesPerFolder));
      });
    }));
  }
  TRY(PrintPeakMemory(config, "peak_writing_mib"));

  fs.reset();
  TRY(KillNamenode(config));
  TRY(PrintMilliseconds("restart_to_first_read", [&]() -> Result<void> {
    TRY(cluster.StartServers({&kNamenode, 1}));
    TRY_ASSIGN(fs, FileSystem::Connect(config, secret, Identity::Service()));
    return ReadAtRandom(*fs, files);
  }));
  const size_t reads = std::min<size_t>(files, 300'000);
  TRY(PrintRate("random_locates", reads,
                [&] { return ParallelFor(reads, 16, [&](size_t) { return ReadAtRandom(*fs, files); }); }));
  TRY(MeasureFolder(*fs, "empty_folder", 0));
  TRY(MeasureFolder(*fs, "huge_folder", entries));
  return PrintPeakMemory(config, "peak_after_restart_mib");
}

Result<void> Run(std::span<char*> arguments) {
  const int64_t files = CountArgument(arguments, 1, 10'000'000);
  const int64_t entries = CountArgument(arguments, 2, 1'000'000);
  if (arguments.empty() || files < 1 || entries < 1 || std::filesystem::exists(arguments[0])) {
    return Fail(Code::kInvalidArgument, "usage: bench_namenode_scale NEW_FOLDER [FILES [FOLDER_ENTRIES]]");
  }
  TRY_ASSIGN(const Config config, MakeHome(arguments[0], ""));
  const LocalCluster cluster(config);
  const Result<void> measured = Measure(config, cluster, files, entries);
  TRY(cluster.Stop());
  return measured;
}

}  // namespace
}  // namespace skep::bench

int main(int argc, char** argv) { return skep::bench::ExitCodeOf(skep::bench::Run({argv + 1, argv + argc})); }

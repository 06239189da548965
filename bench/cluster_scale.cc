// bench_cluster_scale HOME [DATANODES [BLOCKS]]
//
// One real namenode in the folder HOME, with datanodes that this program plays, each on its own connection: they send
// heartbeats and full reports, and finish every copy at once. No bytes are stored. The first run, in a new HOME, writes
// the blocks. The second measures writing, reading, a restart and the loss of a rack.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "bench/measures.h"
#include "client/file_system.h"
#include "common/files.h"
#include "common/login.h"
#include "common/process.h"
#include "common/random.h"
#include "common/text.h"
#include "common/threads.h"
#include "shell/cluster/local_cluster.h"

namespace skep::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kNodesPerRack = 40;
constexpr size_t kBlocksPerFile = 10;
constexpr size_t kFilesPerFolder = 1000;
constexpr size_t kTimedFiles = 10'000;
constexpr size_t kReportPage = 10'000;
constexpr uint64_t kBlockBytes = 128 << 20;
constexpr int kWriters = 128;
constexpr std::string_view kFillingConfig = "[namenode]\ndead_after = \"1h\"\n";
constexpr std::string_view kMeasuringConfig = "[namenode]\ndead_after = \"30s\"\n";

struct Replica {
  uint64_t id = 0;
  uint64_t generation = 0;
};

class PlayedDatanode {
 public:
  PlayedDatanode(size_t number, const Config& config, const Secret& secret)
      : channel_(NamenodeResolver(config, secret, Identity::Service())) {
    info_.set_id(std::to_string(number));
    info_.set_host(Format("node{}.invalid", number));
    info_.set_port(1);
    info_.set_rack(Format("/{}", number / kNodesPerRack));
    stats_.set_remaining(uint64_t{1} << 50);
  }

  void Start(std::deque<PlayedDatanode>& all) {
    thread_ = std::jthread([this, &all](const std::stop_token& stop) {
      std::this_thread::sleep_for(std::chrono::milliseconds(RandomUint64() % 1000));
      for (; !stop.stop_requested(); std::this_thread::sleep_for(1s)) {
        if (!silent && !Beat(all)) registered_ = false;
      }
    });
  }

  void Stop() {
    thread_.request_stop();
    channel_.Close();
  }
  void Join() { thread_ = {}; }

  void Receive(Replica replica) {
    const std::scoped_lock lock(mutex_);
    held_.push_back(replica);
    fresh_.push_back(replica);
  }

  std::string Save() {
    const std::scoped_lock lock(mutex_);
    return {reinterpret_cast<const char*>(held_.data()), held_.size() * sizeof(Replica)};
  }
  void Load(std::string_view saved) {
    held_.resize(saved.size() / sizeof(Replica));
    saved.copy(reinterpret_cast<char*>(held_.data()), held_.size() * sizeof(Replica));
  }

  [[nodiscard]] bool registered() const { return registered_; }

  std::atomic<bool> silent = false;
  std::atomic<bool> reported = false;
  std::atomic<size_t> copies = 0;

 private:
  Result<void> Beat(std::deque<PlayedDatanode>& all) {
    if (!registered_) return Register();
    pb::HeartbeatRequest request;
    request.set_datanode_id(info_.id());
    *request.mutable_stats() = stats_;
    TRY_ASSIGN(const pb::HeartbeatReply reply, channel_.Call(nn::kHeartbeat, request));
    if (reply.register_again()) return Register();
    for (const pb::CopyCommand& copy : reply.copy()) {
      for (const pb::DatanodeInfo& target : copy.targets()) {
        all[*ParseInt(target.id())].Receive({copy.block().id(), copy.block().generation()});
        ++copies;
      }
    }
    std::unique_lock lock(mutex_);
    const std::vector<Replica> fresh = std::exchange(fresh_, {});
    if (!reply.remove().empty()) {
      std::erase_if(held_, [&](Replica replica) { return std::ranges::contains(reply.remove(), replica.id); });
    }
    lock.unlock();
    if (fresh.empty() && reply.remove().empty()) return {};
    pb::BlockReportRequest report = Report(fresh);
    *report.mutable_removed() = reply.remove();
    return channel_.Call(nn::kBlockReport, report).transform([](const auto&) {});
  }

  Result<void> Register() {
    pb::RegisterDatanodeRequest request;
    *request.mutable_datanode() = info_;
    *request.mutable_stats() = stats_;
    TRY(channel_.Call(nn::kRegisterDatanode, request));
    registered_ = true;
    // The namenode has just been told of every replica, by their writers.
    if (std::exchange(first_registration_, false)) return {};
    std::unique_lock lock(mutex_);
    std::vector<Replica> held = held_;
    lock.unlock();
    std::ranges::sort(held, {}, &Replica::id);
    for (size_t first = 0; first == 0 || first < held.size(); first += kReportPage) {
      const size_t end = std::min(held.size(), first + kReportPage);
      pb::BlockReportRequest page = Report(std::span(held).subspan(first, end - first));
      page.mutable_full()->set_first(first == 0 ? 0 : held[first].id);
      page.mutable_full()->set_last(end == held.size() ? UINT64_MAX : held[end].id - 1);
      TRY(channel_.Call(nn::kBlockReport, page, rpc::kNoTimeout));
    }
    reported = true;
    return {};
  }

  [[nodiscard]] pb::BlockReportRequest Report(std::span<const Replica> replicas) const {
    pb::BlockReportRequest report;
    report.set_datanode_id(info_.id());
    for (const Replica& replica : replicas) {
      pb::Block& block = *report.add_replicas()->mutable_block();
      block.set_id(replica.id);
      block.set_generation(replica.generation);
      block.set_length(kBlockBytes);
    }
    return report;
  }

  pb::DatanodeInfo info_;
  pb::DatanodeStats stats_;
  rpc::Channel channel_;
  std::atomic<bool> registered_ = false;
  bool first_registration_ = true;
  std::mutex mutex_;
  std::vector<Replica> held_;  // Guarded by mutex_, as is the next.
  std::vector<Replica> fresh_;
  std::jthread thread_;
};

class Run {
 public:
  Run(Config config, Secret secret) : config_(std::move(config)), secret_(std::move(secret)), cluster_(config_) {}

  Result<void> Start(size_t datanodes) {
    TRY(StartNamenode());
    for (size_t number = 0; number < datanodes; ++number) {
      nodes_.emplace_back(number, config_, secret_).Load(ReadFile(SavedReplicas(number)).value_or(""));
    }
    for (PlayedDatanode& node : nodes_) node.Start(nodes_);
    while (!std::ranges::all_of(nodes_, &PlayedDatanode::registered)) std::this_thread::sleep_for(100ms);

    TRY(fs_->Mkdir(At("/files")));
    TRY_ASSIGN(const pb::FileStatus written, fs_->Stat(At("/files")));
    files_ = written.usage().files();
    return {};
  }

  Result<void> Fill(size_t files) {
    TRY(WriteFiles(files));
    return PrintPeakMemory(config_, "peak_filling_mib");
  }

  Result<void> Measure() {
    TRY(PrintRate("blocks_written", kTimedFiles * kBlocksPerFile, [&] { return WriteFiles(kTimedFiles); }));
    Print("blocks", static_cast<double>(files_ * kBlocksPerFile));
    TRY(PrintRate("random_locates", 100'000,
                  [&] { return ParallelFor(100'000, 16, [&](size_t) { return Locate(); }); }));
    TRY(MeasureIdling());
    TRY(PrintPeakMemory(config_, "peak_writing_mib"));
    TRY(MeasureRestart());
    TRY(MeasureLostRack());
    return PrintPeakMemory(config_, "peak_after_restart_mib");
  }

  Result<void> Finish() {
    for (PlayedDatanode& node : nodes_) node.Stop();
    for (PlayedDatanode& node : nodes_) node.Join();
    TRY(MakeFolders(SavedReplicas(0).parent_path()));
    for (size_t number = 0; number < nodes_.size(); ++number) {
      TRY(ReplaceFile(SavedReplicas(number), nodes_[number].Save()));
    }
    return cluster_.Stop();
  }

 private:
  static Path FileAt(size_t index) { return At(Format("/files/{}/part-{:08}", index / kFilesPerFolder, index)); }
  [[nodiscard]] std::filesystem::path SavedReplicas(size_t node) const {
    return config_.home() / "played" / std::to_string(node);
  }

  Result<void> StartNamenode() {
    TRY(cluster_.StartServers({&kNamenode, 1}));
    TRY_ASSIGN(fs_, FileSystem::Connect(config_, secret_, Identity::Service()));
    return {};
  }

  [[nodiscard]] bool HaveReported() const {
    return std::ranges::all_of(nodes_, [](const PlayedDatanode& node) { return node.reported.load(); });
  }

  Result<void> WriteFiles(size_t count) {
    TRY(ParallelFor(count, kWriters, [&](size_t index) {
      return WritePlayedFile(*fs_, FileAt(files_ + index), kBlocksPerFile, kBlockBytes,
                             [&](const pb::LocatedBlock& block) {
                               for (const pb::DatanodeInfo& node : block.locations()) {
                                 nodes_[*ParseInt(node.id())].Receive({block.block().id(), block.block().generation()});
                               }
                             });
    }));
    files_ += count;
    return {};
  }

  Result<void> Locate() {
    TRY_ASSIGN(const pb::LocatedFile file, fs_->Locate(FileAt(RandomUint64() % files_)));
    const auto whole = [](const pb::LocatedBlock& block) { return block.locations_size() >= 3; };
    if (std::ranges::count_if(file.blocks(), whole) == kBlocksPerFile) return {};
    return Fail(Code::kInternal, "{} has lost a block or a location", file.path());
  }

  Result<void> MeasureIdling() const {
    constexpr std::chrono::seconds kIdling(5);
    TRY_ASSIGN(const pid_t pid, NamenodePid(config_));
    clockid_t clock = 0;
    if (const int error = ::clock_getcpuclockid(pid, &clock)) return ErrnoError(error, "the namenode's clock");
    const auto used = [clock] {
      timespec now{};
      ::clock_gettime(clock, &now);
      return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
    };
    const double before = used();
    std::this_thread::sleep_for(kIdling);
    Print("heartbeats_cores", (used() - before) / kIdling.count());
    return {};
  }

  Result<void> MeasureRestart() {
    TRY(KillNamenode(config_));
    std::vector<double> reads;
    TRY(PrintMilliseconds("restart_to_all_reports", [&]() -> Result<void> {
      TRY(PrintMilliseconds("restart_to_first_read",
                            [&] { return StartNamenode().and_then([&] { return Locate(); }); }));
      while (reads.empty() || !HaveReported()) {
        TRY_ASSIGN(reads.emplace_back(), Seconds([&] { return Locate(); }));
        std::this_thread::sleep_for(10ms);
      }
      return {};
    }));
    std::ranges::sort(reads);
    Print("read_during_reports_median_ms", reads[reads.size() / 2] * 1000);
    Print("read_during_reports_worst_ms", reads.back() * 1000);
    return {};
  }

  [[nodiscard]] size_t Copies() const {
    return std::ranges::fold_left(nodes_, size_t{0}, [](size_t sum, const auto& node) { return sum + node.copies; });
  }

  Result<void> MeasureLostRack() {
    const size_t before = Copies();
    size_t lost = 0;
    for (PlayedDatanode& node : nodes_ | std::views::take(std::min(kNodesPerRack, nodes_.size() / 3))) {
      node.silent = true;
      lost += node.Save().size() / sizeof(Replica);
    }
    Print("replicas_on_lost_rack", static_cast<double>(lost));
    while (Copies() == before) std::this_thread::sleep_for(100ms);
    constexpr std::chrono::seconds kHealing(20);
    std::this_thread::sleep_for(kHealing);
    Print("replicas_healed_per_s", static_cast<double>(Copies() - before) / kHealing.count());
    return {};
  }

  const Config config_;
  const Secret secret_;
  const LocalCluster cluster_;
  std::unique_ptr<FileSystem> fs_;
  std::deque<PlayedDatanode> nodes_;
  size_t files_ = 0;
};

Result<void> Main(std::span<char*> arguments) {
  const int64_t datanodes = CountArgument(arguments, 1, 1000);
  const int64_t blocks = CountArgument(arguments, 2, 10'000'000);
  if (arguments.empty() || datanodes < 6 || blocks < 1) {
    return Fail(Code::kInvalidArgument, "usage: bench_cluster_scale FOLDER [DATANODES [BLOCKS]]");
  }
  TRY(SetUpProcess());
  const bool filled = std::filesystem::exists(arguments[0]);
  TRY_ASSIGN(const Config config, MakeHome(arguments[0], filled ? kMeasuringConfig : kFillingConfig));
  TRY_ASSIGN(const Secret secret, Secret::Load(config.key_file()));
  Run run(config, secret);
  const Result<void> measured =
      run.Start(datanodes).and_then([&] { return filled ? run.Measure() : run.Fill(blocks / kBlocksPerFile); });
  TRY(run.Finish());
  return measured;
}

}  // namespace
}  // namespace skep::bench

int main(int argc, char** argv) { return skep::bench::ExitCodeOf(skep::bench::Main({argv + 1, argv + argc})); }

#include "mrexec/scheduler/task_layout.h"

#include <algorithm>
#include <set>
#include <utility>

#include "warehouse/formats/splits.h"
#include "warehouse/formats/storage_format.h"

namespace skep::mrexec {
namespace {

// Opening a file takes about as long as reading this much.
constexpr uint64_t kFileCost = uint64_t{64} << 10;
// Tasks are large where each one fills a table or a file of its own. They are small where their rows are wanted in
// order, or only the first are.
constexpr uint64_t kLargeTaskBytes = uint64_t{512} << 20;
constexpr uint64_t kSmallTaskBytes = uint64_t{8} << 20;
// A task is made of several splits, which lets tasks come out even.
constexpr uint64_t kSplitsPerTask = 32;
// If most partitions will be skipped, those that are left should still fall to many tasks.
constexpr uint64_t kPrunedScanWaves = 16;
constexpr uint64_t kMaxHashPartitions = 4096;
// A join or sort after a shuffle takes small partitions, whose tables fit in the cache. More than this many would make
// dealing rows slower than they save.
constexpr uint64_t kCachedPartitionBytes = uint64_t{8} << 20;
constexpr uint64_t kMaxCachedPartitions = 64;
// Each range takes a batch or more from every task before it.
constexpr uint64_t kMaxRanges = 256;
constexpr uint64_t kMergedSamples = 16 * kMaxRanges;

uint64_t DivideUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

uint64_t CostOf(const pb::ScanSource& scan) {
  uint64_t cost = 0;
  for (const pb::ScanPartition& partition : scan.partitions()) {
    for (const pb::LocatedFile& file : partition.files()) cost += file.length() + kFileCost;
  }
  return cost;
}

class Cutter {
 public:
  Cutter(std::span<const pb::WorkerInfo> workers, uint64_t min_task_bytes) : min_task_bytes_(min_task_bytes) {
    for (const pb::WorkerInfo& worker : workers) {
      slots_ += worker.slots();
      hosts_.insert(worker.host());
    }
  }

  // Whole waves of the cluster's slots, unless the tasks would be too small.
  [[nodiscard]] uint64_t TaskCount(uint64_t cost, uint64_t max_task_bytes) const {
    return std::max<uint64_t>(std::min(cost / min_task_bytes_, slots_ * DivideUp(cost, slots_ * max_task_bytes)), 1);
  }

  void CutScan(const pb::ScanSource& scan, uint32_t branch, uint64_t max_task_bytes,
               std::vector<TaskLayout>& tasks) const {
    const uint64_t cost = CostOf(scan);
    if (scan.pruned_by_join()) max_task_bytes = std::min(max_task_bytes, 1 + (cost / (slots_ * kPrunedScanWaves)));
    const uint64_t task_bytes = DivideUp(cost, TaskCount(cost, max_task_bytes));
    if (scan.has_task_per_split()) return CutIntoSplits(scan, branch, task_bytes, tasks);
    const uint64_t split_bytes = std::max(task_bytes / kSplitsPerTask, DivideUp(min_task_bytes_, 2));
    tasks.push_back({.branch = branch});
    uint64_t done = 0;
    uint64_t share = 0;
    for (const pb::ScanPartition& partition : scan.partitions()) {
      for (const pb::LocatedFile& file : partition.files()) {
        done += kFileCost;
        for (pb::Split& split : warehouse::MakeSplits(partition.format(), std::array{LayoutOf(file)}, split_bytes)) {
          if (partition.has_first_bytes()) {
            if (split.offset() >= partition.first_bytes()) break;
            // Only plain text can stop at any byte.
            if (partition.format().has_text() && warehouse::IsSplittable(partition.format(), file.path())) {
              split.set_length(std::min(split.length(), partition.first_bytes() - split.offset()));
            }
          }
          const uint64_t split_share = (done + (split.length() / 2)) / task_bytes;
          done += split.length();
          const bool next_share = std::exchange(share, split_share) != split_share;
          std::vector<std::string> shared = tasks.back().hosts;
          std::erase_if(shared, [&](const std::string& host) { return !std::ranges::contains(split.hosts(), host); });
          const bool moves = shared.empty() && !(split.hosts().empty() && tasks.back().hosts.empty());
          const bool next_bucket = tasks.back().partition != partition.bucket();
          if (!tasks.back().files.empty() && (next_share || moves || next_bucket)) tasks.push_back({.branch = branch});

          TaskLayout& task = tasks.back();
          task.partition = partition.bucket();
          if (task.files.empty()) shared.assign(split.hosts().begin(), split.hosts().end());
          task.hosts = std::move(shared);
          if (task.files.empty() || task.files.back().file != &file) task.files.push_back({&partition, &file});
          task.files.back().splits.push_back(std::move(split));
        }
      }
    }
  }

 private:
  void CutIntoSplits(const pb::ScanSource& scan, uint32_t branch, uint64_t task_bytes,
                     std::vector<TaskLayout>& tasks) const {
    const pb::SplitSizes& sizes = scan.task_per_split();
    const uint64_t bytes = std::max({std::min(task_bytes, sizes.most()), sizes.least(), uint64_t{1}});
    const size_t before = tasks.size();
    for (const pb::ScanPartition& partition : scan.partitions()) {
      for (const pb::LocatedFile& file : partition.files()) {
        warehouse::FileLayout layout = LayoutOf(file);
        // Blocks that share no host would otherwise be cut apart.
        if (file.length() <= sizes.least() && layout.blocks.size() > 1) layout.blocks = {{.length = file.length()}};
        for (const pb::Split& split : warehouse::MakeSplits(partition.format(), std::array{layout}, bytes)) {
          tasks.push_back({.branch = branch,
                           .files = {{&partition, &file, {split}}},
                           .hosts = {split.hosts().begin(), split.hosts().end()}});
        }
      }
    }
    if (tasks.size() == before) tasks.push_back({.branch = branch});
  }

  // With only the hosts that make a difference to where a task should run.
  [[nodiscard]] warehouse::FileLayout LayoutOf(const pb::LocatedFile& file) const {
    warehouse::FileLayout layout{.path = file.path()};
    if (hosts_.size() == 1) {
      layout.blocks.push_back({.length = file.length()});
      return layout;
    }
    for (const pb::LocatedBlock& block : file.blocks()) {
      warehouse::BlockHosts& added = layout.blocks.emplace_back(block.block().length());
      for (const pb::DatanodeInfo& datanode : block.locations()) {
        if (hosts_.contains(datanode.host())) added.hosts.push_back(datanode.host());
      }
    }
    return layout;
  }

  uint64_t min_task_bytes_;
  uint64_t slots_ = 0;
  std::set<std::string> hosts_;
};

// Not if only partial groups are shuffled, which are often few, nor if each partition would become a file.
bool WantsSmallPartitions(const CompiledPlan& plan) {
  const auto hashes = [&](uint32_t stage) { return plan.stages[stage].kind == pb::StageOutput::HASH; };
  bool shuffles_rows = false;
  for (const CompiledStage& stage : plan.stages) {
    if (!stage.writes.empty() && std::ranges::any_of(stage.inputs, hashes)) return false;
    shuffles_rows = shuffles_rows || (stage.kind == pb::StageOutput::HASH && !stage.accumulates);
  }
  return shuffles_rows;
}

}  // namespace

uint64_t ScanCost(const CompiledPlan& plan) {
  uint64_t cost = 0;
  for (const CompiledStage& stage : plan.stages) {
    for (const Branch& branch : stage.branches) cost += branch.scan != nullptr ? CostOf(*branch.scan) : 0;
  }
  return cost;
}

PlanLayout LayOut(const CompiledPlan& plan, std::span<const pb::WorkerInfo> workers, uint64_t min_task_bytes) {
  const Cutter cutter(workers, min_task_bytes);
  PlanLayout layout;
  layout.hash_partitions = std::min(cutter.TaskCount(ScanCost(plan), 2 * kLargeTaskBytes), kMaxHashPartitions);
  if (WantsSmallPartitions(plan)) {
    const uint64_t small = std::min(cutter.TaskCount(ScanCost(plan), kCachedPartitionBytes), kMaxCachedPartitions);
    layout.hash_partitions = std::max<uint64_t>(layout.hash_partitions, small);
  }
  for (const CompiledStage& stage : plan.stages) {
    const bool in_order = &stage == &plan.stages.back() || stage.rows_needed.has_value();
    const bool small = in_order && stage.writes.empty() && !stage.accumulates;
    std::vector<TaskLayout>& tasks = layout.stages.emplace_back();
    for (uint32_t number = 0; number < stage.branches.size(); ++number) {
      const Branch& branch = stage.branches[number];
      if (branch.scan != nullptr) {
        cutter.CutScan(*branch.scan, number, small ? kSmallTaskBytes : kLargeTaskBytes, tasks);
        continue;
      }
      if (branch.shuffle && plan.stages[*branch.shuffle].kind == pb::StageOutput::RANGE) {
        uint32_t ranges = plan.stages[*branch.shuffle].ranges;
        if (ranges == 0) {
          ranges =
              stage.writes.empty() ? std::min(cutter.TaskCount(ScanCost(plan), 2 * kSmallTaskBytes), kMaxRanges) : 1;
        }
        for (uint32_t range = 0; range < ranges; ++range) {
          tasks.push_back({.branch = number, .partition = range, .ranges = ranges});
        }
        continue;
      }
      const uint32_t count = branch.shuffle ? plan.stages[*branch.shuffle].Partitions(layout.hash_partitions) : 1;
      for (uint32_t partition = 0; partition < count; ++partition)
        tasks.push_back({.branch = number, .partition = partition});
    }
  }
  return layout;
}

std::vector<std::string> MergeSamples(std::span<const pb::TaskOutcome* const> tasks) {
  std::vector<std::pair<std::string_view, double>> weighted;
  double all_rows = 0;
  for (const pb::TaskOutcome* task : tasks) {
    const auto rows = static_cast<double>(task->rows());
    for (const std::string& key : task->samples()) weighted.emplace_back(key, rows / task->samples_size());
    all_rows += rows;
  }
  std::ranges::sort(weighted);
  std::vector<std::string> samples;
  double rows = 0;
  for (const auto& [key, weight] : weighted) {
    rows += weight;
    samples.resize(static_cast<size_t>(kMergedSamples * rows / all_rows), std::string(key));
  }
  if (samples.empty()) samples.emplace_back();
  return samples;
}

pb::KeyRange NumberedRange(uint32_t number) {
  const NormalizedKeys bounds(NumberColumn(std::array{number, number + 1}), warehouse::Type(warehouse::TypeKind::kInt));
  pb::KeyRange range;
  range.set_low(bounds[0]);
  range.set_high(bounds[1]);
  return range;
}

pb::KeyRange RangeOf(std::span<const std::string> samples, uint32_t number, uint32_t count) {
  pb::KeyRange range;
  if (number > 0) range.set_low(samples[samples.size() * number / count]);
  if (number + 1 < count) range.set_high(samples[samples.size() * (number + 1) / count]);
  return range;
}

}  // namespace skep::mrexec

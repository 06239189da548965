#include "gateway/console/table_warnings.h"

#include <algorithm>

#include "common/format.h"

namespace skep::gateway::console {
namespace {

constexpr uint64_t kSmallFileMib = 4;
constexpr int64_t kManyFiles = 100;
constexpr uint64_t kSkewFactor = 5;
constexpr uint64_t kMinSkewBytes = 1 << 20;

void WarnOfSkew(std::string_view kind, std::vector<NamedSize> parts, std::vector<std::string>& warnings) {
  if (parts.size() < 2) return;
  std::ranges::sort(parts, {}, &NamedSize::bytes);
  const NamedSize& largest = parts.back();
  if (largest.bytes < kMinSkewBytes || largest.bytes < kSkewFactor * parts[(parts.size() - 1) / 2].bytes) return;
  uint64_t total = 0;
  for (const NamedSize& part : parts) total += part.bytes;
  warnings.push_back(Format(
      "Skew: of {} {}s, {} holds {:.0f}% of the bytes, at least {} times as much as the median one.", parts.size(),
      kind, largest.name, 100.0 * static_cast<double>(largest.bytes) / static_cast<double>(total), kSkewFactor));
}

}  // namespace

std::vector<std::string> TableWarnings(std::span<const uint64_t> file_sizes, std::vector<NamedSize> partitions,
                                       std::vector<NamedSize> buckets) {
  std::vector<std::string> warnings;
  const int64_t small = std::ranges::count_if(file_sizes, [](uint64_t size) { return size < kSmallFileMib << 20; });
  if (small >= kManyFiles && 2 * small > std::ssize(file_sizes)) {
    warnings.push_back(Format("Many small files: {} of {} are under {} MiB. {}", small, file_sizes.size(),
                              kSmallFileMib,
                              file_sizes.size() > 2 * partitions.size() * std::max<size_t>(buckets.size(), 1)
                                  ? "An INSERT OVERWRITE of the table from itself merges them."
                                  : "Fewer partitions or buckets would make them larger."));
  }
  WarnOfSkew("partition", std::move(partitions), warnings);
  WarnOfSkew("bucket", std::move(buckets), warnings);
  return warnings;
}

}  // namespace skep::gateway::console

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace skep::gateway::console {

struct NamedSize {
  std::string name;
  uint64_t bytes = 0;
};

// A sentence for each thing in a table's layout that will slow its queries.
std::vector<std::string> TableWarnings(std::span<const uint64_t> file_sizes, std::vector<NamedSize> partitions,
                                       std::vector<NamedSize> buckets);

}  // namespace skep::gateway::console

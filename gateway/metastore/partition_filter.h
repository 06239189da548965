#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/catalog/table.h"

namespace skep::gateway::metastore {

// The condition of get_partitions_by_filter, such as `day >= 2024-01-01 and (city = "Oslo" or city like "B.*")`.
// It has comparisons, LIKE, BETWEEN and IN, joined by AND and OR. Values compare as their key's type does.
class PartitionFilter {
 public:
  static constexpr int kMaxDepth = 1000;

  // Empty text lets every partition pass.
  static Result<PartitionFilter> Parse(std::string_view text, const pb::Table& table);

  bool Matches(const warehouse::PartitionValues& values) const;
  // The values that every match has in its first keys.
  warehouse::PartitionValues Leading() const;

 private:
  class Parser;
  enum class Kind { kAnd, kOr, kCompare, kLike };

  void FindEqualities(std::map<int, warehouse::PartitionValue>& by_key) const;

  Kind kind_ = Kind::kAnd;
  std::vector<PartitionFilter> operands_;
  int key_ = 0;
  warehouse::Type type_;
  std::string orders_;               // Those of `<`, `=` and `>` that pass.
  warehouse::PartitionValue value_;  // For LIKE, a glob.
};

}  // namespace skep::gateway::metastore

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/catalog/snapshot.h"

namespace skep::warehouse {

// Chooses names, whatever the pattern's case: `*` or `%` for any characters, `.` for one, `|` between choices.
class NamePattern {
 public:
  // Hive 3 has no `_` wildcard, and Hive 4 has. So unless `like`, it is one only beside a `%`.
  explicit NamePattern(std::string_view pattern, bool like = false);

  bool Matches(const std::string& name) const;
  void Keep(std::vector<std::string>& names) const;

 private:
  std::vector<std::string> globs_;
};

// By database and name.
Result<std::vector<pb::Table>> MatchingTables(Snapshot& snapshot, const NamePattern& databases,
                                              const NamePattern& names);

}  // namespace skep::warehouse

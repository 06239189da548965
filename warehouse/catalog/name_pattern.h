#pragma once

#include <string>
#include <string_view>
#include <vector>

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

}  // namespace skep::warehouse

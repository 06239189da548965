#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace skep::sqoop {

// Puts the lines of each --options-file in its place.
Result<std::vector<std::string>> ExpandOptionsFiles(std::span<const std::string> words);

// One tool's options, by their long names. It notes which were asked for, so that none is ignored in silence.
class Arguments {
 public:
  // Refuses, by name, those of Sqoop's options that are not supported.
  static Result<Arguments> Parse(std::span<const std::string> words);

  std::optional<std::string> Find(const std::string& name) const;
  // The first of `names` that was given.
  std::optional<std::string> FindAny(std::initializer_list<std::string> names) const;
  bool Has(const std::string& name) const { return Find(name).has_value(); }
  Result<std::string> Require(const std::string& name) const;
  // Parted by commas outside brackets, and trimmed.
  std::vector<std::string> List(const std::string& name) const;
  Result<void> RefuseBoth(const std::string& one, const std::string& other) const;

  // Those that nothing has asked for, as they are typed.
  std::vector<std::string> Unused() const;

 private:
  std::map<std::string, std::string> values_;
  mutable std::set<std::string> asked_;
};

// Undoes \t, \n, \\, \001, \0x01 and the like. Any other backslash stays.
std::string Unescape(std::string_view text);

}  // namespace skep::sqoop

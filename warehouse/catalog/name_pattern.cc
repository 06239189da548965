#include "warehouse/catalog/name_pattern.h"

#include <fnmatch.h>

#include <algorithm>

#include "common/text.h"

namespace skep::warehouse {
namespace {

std::string ToGlob(std::string_view pattern, bool like) {
  std::string glob;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '*' || c == '%') {
      glob += '*';
    } else if (c == '.' || (like && c == '_')) {
      if (!pattern.substr(i).starts_with(".*")) glob += '?';
    } else {
      if (c == '\\' && i + 1 < pattern.size()) ++i;
      glob += {'\\', pattern[i]};
    }
  }
  return glob;
}

}  // namespace

NamePattern::NamePattern(std::string_view pattern, bool like) {
  const std::string lower = ToLower(pattern);
  for (const std::string_view choice : Split(lower, '|')) {
    globs_.push_back(ToGlob(Trim(choice), like || choice.contains('%')));
  }
}

bool NamePattern::Matches(const std::string& name) const {
  return std::ranges::any_of(globs_,
                             [&](const std::string& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; });
}

void NamePattern::Keep(std::vector<std::string>& names) const {
  std::erase_if(names, [this](const std::string& name) { return !Matches(name); });
}

Result<std::vector<pb::Table>> MatchingTables(Snapshot& snapshot, const NamePattern& databases,
                                              const NamePattern& names) {
  TRY_ASSIGN(std::vector<std::string> database_names, snapshot.DatabaseNames());
  databases.Keep(database_names);
  std::vector<pb::Table> tables;
  for (const std::string& database : database_names) {
    TRY_ASSIGN(std::vector<std::string> table_names, snapshot.TableNames(database));
    names.Keep(table_names);
    for (const std::string& name : table_names) {
      TRY_ASSIGN(tables.emplace_back(), snapshot.GetTable(database, name));
    }
  }
  return tables;
}

}  // namespace skep::warehouse

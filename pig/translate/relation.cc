#include "pig/translate/relation.h"

#include <algorithm>
#include <array>

namespace skep::pig {

ast::Function Definitions::Resolve(ast::Function function) const {
  constexpr auto kPackages =
      std::to_array<std::string_view>({"org.apache.pig.", "org.apache.hive.hcatalog.pig.", "org.apache.hcatalog.pig.",
                                       "org.apache.parquet.pig.", "parquet.pig."});
  if (const auto defined = functions.find(function.name); defined != functions.end()) {
    function.name = defined->second.name;
    if (function.args.empty()) function.args = defined->second.args;
  }
  if (std::ranges::any_of(kPackages, [&](std::string_view package) { return function.name.starts_with(package); })) {
    function.name.erase(0, function.name.rfind('.') + 1);
  }
  return function;
}

}  // namespace skep::pig

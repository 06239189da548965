#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/result.h"

namespace skep {

struct OptionSpec {
  const char* name;
  bool takes_value = true;
  char letter = 0;  // A short form, if it has one.
};

struct Option {
  std::string name;
  std::string value;
};

// The options of a command line, in order. A long one may have one dash or two, as in Hive. Other words go to
// `operands`, and without it are an error. Not thread-safe.
Result<std::vector<Option>> ParseOptions(std::span<const std::string> arguments, const std::vector<OptionSpec>& specs,
                                         std::vector<std::string>* operands = nullptr);

}  // namespace skep

#include "common/options.h"

#include <getopt.h>

#include <algorithm>

namespace skep {

Result<std::vector<Option>> ParseOptions(std::span<const std::string> arguments, const std::vector<OptionSpec>& specs,
                                         std::vector<std::string>* operands) {
  std::string letters = operands == nullptr ? "+:" : "-:";
  std::vector<option> names;
  for (const OptionSpec& spec : specs) {
    if (spec.letter != 0) letters.append(1, spec.letter).append(spec.takes_value ? ":" : "");
    names.push_back({spec.name, spec.takes_value ? required_argument : no_argument, nullptr, 0});
  }
  names.push_back({});
  std::vector<char*> words = {const_cast<char*>("skep")};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  const int count = static_cast<int>(words.size());

  std::vector<Option> options;
  optind = 0;
  for (int index = 0;;) {
    const int at = std::max(optind, 1);
    const int found = ::getopt_long_only(count, words.data(), letters.c_str(), names.data(), &index);
    if (found == -1) break;
    if (found == 1) {
      operands->emplace_back(optarg);
      continue;
    }
    if (found == '?') return Fail(Code::kInvalidArgument, "unknown option {}; try --help", words[at]);
    if (found == ':') return Fail(Code::kInvalidArgument, "{} needs a value", words[at]);
    const OptionSpec& spec = found == 0 ? specs[index] : *std::ranges::find(specs, found, &OptionSpec::letter);
    options.push_back({spec.name, spec.takes_value ? optarg : ""});
  }
  for (; operands != nullptr && optind < count; ++optind) operands->emplace_back(words[optind]);
  if (optind < count) return Fail(Code::kInvalidArgument, "unexpected argument '{}'; try --help", words[optind]);
  return options;
}

}  // namespace skep

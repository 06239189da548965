#include "pig/script/parameters.h"

#include "pig/script/syntax.h"

namespace skep::pig {
namespace {

struct Reference {
  std::string_view name;  // Empty if there is none.
  size_t length = 0;
};

Reference LeadingReference(std::string_view text) {
  if (!text.starts_with('$')) return {};
  const bool braced = text.starts_with("${");
  const std::string_view name = LeadingName(text.substr(braced ? 2 : 1));
  if (braced && !text.substr(2 + name.size()).starts_with('}')) return {};
  return {.name = name, .length = name.size() + (braced ? 3 : 1)};
}

}  // namespace

Result<std::string> Substitute(std::string_view text, hiveql::Position start, const Parameters& parameters,
                               Undefined undefined, Comments comments) {
  std::string out;
  size_t quoted_until = 0;
  for (size_t at = 0, length = 0; at < text.size(); at += length) {
    const std::string_view rest = text.substr(at);
    length = 1;
    if (at >= quoted_until && comments == Comments::kSkip) {
      if (rest.front() == '\'' || rest.front() == '`') quoted_until = at + QuotedLength(rest).value_or(rest.size());
      length = std::max<size_t>(CommentLength(rest).value_or(rest.size()), 1);
    }
    if (rest.starts_with("\\\\") || rest.starts_with("\\$")) length = 2;
    std::string_view piece = rest.substr(0, length);
    if (piece == "\\$" && undefined == Undefined::kRefuse) piece = "$";
    if (const Reference reference = LeadingReference(rest); !reference.name.empty()) {
      if (const auto found = parameters.find(reference.name); found != parameters.end()) {
        piece = found->second;
        length = reference.length;
      } else if (undefined == Undefined::kRefuse) {
        Advance(start, text.substr(0, at));
        return FailAt(start, Code::kNotFound, "the parameter {0} is undefined; give it with -param {0}=VALUE",
                      reference.name);
      }
    }
    out += piece;
    if (out.size() > kMaxExpansionBytes) {
      return FailAt(start, Code::kLimitExceeded, "with its parameters this is over {} MiB", kMaxExpansionBytes >> 20);
    }
  }
  return out;
}

}  // namespace skep::pig

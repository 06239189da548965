#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "common/result.h"
#include "hiveql/parser/position.h"

namespace skep::pig {

using Parameters = std::map<std::string, std::string, std::less<>>;

// The longest text that parameters and macros may make.
inline constexpr size_t kMaxExpansionBytes = 16 << 20;

enum class Undefined : uint8_t { kRefuse, kKeep };
// A command such as `rmf /data/*/$day` has no comments.
enum class Comments : uint8_t { kSkip, kNone };

// Replaces `$name` and `${name}` outside comments, and `\$` by `$`. With kKeep, which is for text that will be
// substituted again, `\$` stays too. `start` is the place of `text` in its script.
Result<std::string> Substitute(std::string_view text, hiveql::Position start, const Parameters& parameters,
                               Undefined undefined = Undefined::kRefuse, Comments comments = Comments::kSkip);

}  // namespace skep::pig

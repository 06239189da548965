#pragma once

#include <string_view>
#include <vector>

#include "common/result.h"
#include "hiveql/parser/lexer.h"

namespace skep::pig {

// As hiveql::Tokenize. `a::b`, `$0` and `$name` are each one word, and a command in backquotes is a kQuotedName.
// Any other character is a symbol, for the parser to refuse.
Result<std::vector<hiveql::Token>> Tokenize(std::string_view text, hiveql::Position start);

}  // namespace skep::pig

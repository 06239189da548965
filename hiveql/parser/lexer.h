#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "hiveql/parser/position.h"

namespace skep::hiveql {

struct Token {
  enum class Kind : uint8_t { kWord, kQuotedName, kString, kNumber, kSymbol, kEnd };
  Kind kind = Kind::kEnd;
  std::string text;  // Without quotes and escapes. All but a string are in lower case.
  Position position;
  size_t end = 0;  // The offset just past the token.
};

// Drops comments and hints. The last token is kEnd.
Result<std::vector<Token>> Tokenize(std::string_view text, Position start);
// For text that is not a part of the statement: every token is at `place`.
Result<std::vector<Token>> TokenizeAt(std::string_view text, const Position& place);

// A name as it is written between backquotes, with them.
std::string QuoteName(std::string_view name);

}  // namespace skep::hiveql

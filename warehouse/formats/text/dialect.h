#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/formats/format.pb.h"
#include "warehouse/types/type.h"

namespace skep::warehouse {

inline constexpr size_t kMaxLineBytes = 256 << 20;

inline bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

// The punctuation of a text table, on which its reader and writer agree.
struct Dialect {
  // Fails if the delimiters are ambiguous, or too few for the nesting of `columns`.
  static Result<Dialect> Make(const pb::TextFormat& format, std::span<const Column> columns);

  // For syntaxes that take rows apart themselves. It has no escapes, no text for NULL and no collections.
  static Dialect Bare(std::string delimiter);

  // The first delimiter of `level` that is not escaped, or npos.
  [[nodiscard]] size_t Find(std::string_view text, size_t level) const;

  // By level. Level 0 parts the columns. An ARRAY or STRUCT takes the next level, and a MAP the next two.
  std::vector<std::string> delimiters;
  std::optional<char> escape;
  std::string null_text;
  bool last_column_takes_rest = false;
  bool loose_integers = false;
  // False for the syntaxes that mark NULL in a way of their own.
  bool has_null_text = true;
  // False where a container keeps the rows apart, so that they may hold line breaks.
  bool in_lines = true;
};

// The start of `text` for a message: control characters and invalid UTF-8 are spelled as in a HiveQL literal.
std::string Printable(std::string_view text);

bool IsUtf8(std::string_view text);

}  // namespace skep::warehouse

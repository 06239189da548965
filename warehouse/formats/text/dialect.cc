#include "warehouse/formats/text/dialect.h"

#include <arrow/util/utf8.h>

#include <algorithm>

#include "common/format.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

// Hive's delimiters from level 3 on: control characters that text seldom holds.
constexpr std::string_view kDeepDelimiters = "\4\5\6\7\10\13\16\17\20\21\22\23\24\25\26\27\30\31\32\34\35\36\37";
// Hive escapes this many delimiters, whatever the table's nesting.
constexpr size_t kLeastLevels = 8;
constexpr size_t kMaxDelimiterBytes = 64;

size_t LevelsOf(const Type& type) {
  if (type.IsPrimitive()) return 0;
  size_t below = 0;
  for (const Column& field : type.fields()) below = std::max(below, LevelsOf(field.type));
  return below + (type.kind() == TypeKind::kMap ? 2 : 1);
}

Result<void> CheckDelimiter(const std::string& delimiter, std::optional<char> escape) {
  if (delimiter.empty() || delimiter.size() > kMaxDelimiterBytes) {
    return Fail(Code::kInvalidArgument, "a delimiter must have 1 to {} bytes", kMaxDelimiterBytes);
  }
  if (delimiter.size() > 1 && std::ranges::any_of(delimiter, IsLineBreak)) {
    return Fail(Code::kInvalidArgument, "the delimiter '{}' holds a line break", Printable(delimiter));
  }
  if (escape && delimiter.contains(*escape)) {
    return Fail(Code::kInvalidArgument, "the delimiter '{}' holds the escape character", Printable(delimiter));
  }
  if (escape && (delimiter.starts_with('n') || delimiter.starts_with('r'))) {
    return Fail(Code::kInvalidArgument, "the delimiter '{}' would be a line break when escaped", Printable(delimiter));
  }
  return {};
}

}  // namespace

Result<Dialect> Dialect::Make(const pb::TextFormat& format, std::span<const Column> columns) {
  if (format.verbatim()) return Bare("\n");
  Dialect dialect{.delimiters = {format.field_delimiter(), format.collection_delimiter(), format.map_key_delimiter()},
                  .escape = std::nullopt,
                  .null_text = format.null_text(),
                  .last_column_takes_rest = format.last_column_takes_rest(),
                  .loose_integers = format.loose_integers()};
  if (!format.escape().empty()) {
    if (format.escape().size() > 1 || std::string_view("nr\n\r").contains(format.escape())) {
      return Fail(Code::kInvalidArgument, "ESCAPED BY takes one byte other than n, r or a line break, not '{}'",
                  Printable(format.escape()));
    }
    dialect.escape = format.escape().front();
  }
  if (std::ranges::any_of(dialect.null_text, IsLineBreak)) {
    return Fail(Code::kInvalidArgument, "the text for NULL cannot hold a line break");
  }
  for (const char delimiter : kDeepDelimiters) dialect.delimiters.emplace_back(1, delimiter);
  size_t levels = 1;
  for (const Column& column : columns) {
    levels = std::max(levels, 1 + LevelsOf(column.type));
    if (levels > dialect.delimiters.size()) {
      return Fail(Code::kUnsupported, "column {} nests deeper than the {} levels of a text table; a map takes two",
                  column.name, dialect.delimiters.size() - 1);
    }
  }
  for (size_t level = 0; level < levels; ++level) TRY(CheckDelimiter(dialect.delimiters[level], dialect.escape));
  dialect.delimiters.resize(std::max(levels, kLeastLevels));
  return dialect;
}

Dialect Dialect::Bare(std::string delimiter) { return {.delimiters = {std::move(delimiter)}, .has_null_text = false}; }

size_t Dialect::Find(std::string_view text, size_t level) const {
  const std::string& delimiter = delimiters[level];
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == escape) {
      ++at;
    } else if (text[at] == delimiter.front() && (delimiter.size() == 1 || text.substr(at).starts_with(delimiter))) {
      return at;
    }
  }
  return std::string_view::npos;
}

bool IsUtf8(std::string_view text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

std::string Printable(std::string_view text) {
  constexpr int kShownCharacters = 60;
  constexpr size_t kMaxCharacterBytes = 4;
  const std::string_view shown =
      FitToType(text, Type::Varchar(kShownCharacters)).substr(0, kShownCharacters * kMaxCharacterBytes);
  const bool valid = IsUtf8(shown);
  std::string out;
  for (const char c : shown) {
    const auto byte = static_cast<uint8_t>(c);
    if (const size_t named = std::string_view("\t\n\r").find(c); named != std::string_view::npos) {
      out += {'\\', std::string_view("tnr")[named]};
    } else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !valid)) {
      out += Format("\\{:03o}", byte);
    } else {
      out += c;
    }
  }
  return shown.size() < text.size() ? out + "..." : out;
}

}  // namespace skep::warehouse

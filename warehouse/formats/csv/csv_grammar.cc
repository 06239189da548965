#include "warehouse/formats/csv/csv_grammar.h"

#include <algorithm>
#include <string_view>

#include "warehouse/formats/text/line_reader.h"

namespace skep::warehouse {
namespace {

// One way to read lines whose past is unknown.
struct Reading {
  void Follow(const CsvGrammar& grammar, std::span<char> lines, bool has_quotes) {
    if (!possible) return;
    if (!has_quotes) {
      quoted_bytes += in_quotes ? lines.size() : 0;
      possible = quoted_bytes <= kMaxCsvRowBytes;
      return;
    }
    const CsvGrammar::Scanned scanned = grammar.Scan(lines, in_quotes, nullptr);
    in_quotes = scanned.ends_in_quotes;
    possible = !scanned.stray_quote;
    quoted_bytes = 0;
  }

  bool in_quotes;
  // False once it has met what the split that owns those lines would refuse.
  bool possible = true;
  size_t quoted_bytes = 0;
};

// Reads the lines that start in [from, to) both ways. Nullopt if both are possible, and they still disagree.
Result<std::optional<bool>> EndsInQuotes(const pb::TextFormat& format, const ByteSource& source, uint64_t from,
                                         uint64_t to) {
  const CsvGrammar grammar(format.csv());
  pb::Split window;
  window.set_offset(from);
  window.set_length(to - from);
  TRY_ASSIGN(LineReader reader, LineReader::Open(format, source, window));
  Reading outside{.in_quotes = false};
  Reading inside{.in_quotes = true, .possible = from > 0};
  while (true) {
    TRY_ASSIGN(const std::span<char> lines, reader.Next());
    if (lines.empty()) break;
    const bool has_quotes = std::string_view(lines).contains(grammar.quote);
    outside.Follow(grammar, lines, has_quotes);
    inside.Follow(grammar, lines, has_quotes);
  }
  if (!inside.possible || inside.in_quotes == outside.in_quotes) return outside.in_quotes;
  return outside.possible ? std::nullopt : std::optional(inside.in_quotes);
}

}  // namespace

bool CsvGrammar::EndsField(const char* at) const {
  while (IsBlank(*at)) ++at;
  return *at == separator || IsLineBreak(*at);
}

CsvGrammar::Scanned CsvGrammar::Scan(std::span<char> text, bool starts_in_quotes, uint32_t* marks) const {
  Scanned scanned;
  bool in_quotes = starts_in_quotes;
  bool has_line_break = starts_in_quotes;
  bool at_start = !starts_in_quotes;
  for (uint32_t at = 0; at < text.size(); ++at) {
    char& c = text[at];
    if (IsEscape(&c) || (in_quotes && c == quote && text[at + 1] == quote)) {
      ++at;
      at_start = false;
    } else if (in_quotes) {
      has_line_break |= IsLineBreak(c);
      in_quotes = c != quote;
      if (!in_quotes && has_line_break && !EndsField(&c + 1)) {
        scanned.stray_quote = at;
        break;
      }
    } else if (c == separator || c == '\n' || (c == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'))) {
      if (c != separator) {
        c = '\n';
        ++scanned.rows;
      }
      if (marks != nullptr) marks[scanned.marks++] = at + 1;
      at_start = true;
      has_line_break = false;
    } else {
      in_quotes = at_start && c == quote;
      at_start &= IsBlank(c);
    }
  }
  scanned.ends_in_quotes = in_quotes;
  return scanned;
}

Field CsvGrammar::Unquote(char* text, Field field) const {
  Field inner = field;
  while (inner.size() > 0 && IsBlank(text[inner.begin])) ++inner.begin;
  while (inner.size() > 0 && IsBlank(text[inner.end - 1])) --inner.end;
  const bool quoted = inner.size() >= 2 && text[inner.begin] == quote && text[inner.end - 1] == quote;
  if (!quoted && escapes_need_quotes) return field;
  if (quoted) field = {.begin = inner.begin + 1, .end = inner.end - 1};
  uint32_t out = field.begin;
  for (uint32_t at = field.begin; at < field.end; ++at) {
    if (at + 1 < field.end && (IsEscape(text + at) || (quoted && text[at] == quote && text[at + 1] == quote))) ++at;
    text[out++] = text[at];
  }
  // Leaves no copy of a line break behind, since they are counted for messages.
  std::fill(text + out, text + field.end, ' ');
  return {.begin = field.begin, .end = out};
}

Result<bool> StartsInQuotes(const pb::TextFormat& format, const ByteSource& source, uint64_t offset) {
  constexpr uint64_t kFirstWindow = 16 << 10;
  constexpr uint64_t kGrowth = 17;
  for (uint64_t window = kFirstWindow;; window *= kGrowth) {
    TRY_ASSIGN(const auto known, EndsInQuotes(format, source, offset - std::min(window, offset), offset));
    if (known) return *known;
  }
}

}  // namespace skep::warehouse

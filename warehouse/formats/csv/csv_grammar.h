#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "warehouse/formats/byte_stream.h"
#include "warehouse/formats/format.pb.h"
#include "warehouse/formats/text/field_index.h"

namespace skep::warehouse {

// Of a row with line breaks in quotes. It bounds how far back a split looks, and what a stray quote can swallow.
inline constexpr size_t kMaxCsvRowBytes = 4 << 20;

// Where the fields of CSV start and end. A quote opens a field only at its start, after any blanks.
struct CsvGrammar {
  explicit CsvGrammar(const pb::CsvSyntax& csv)
      : separator(csv.separator()[0]),
        quote(csv.quote()[0]),
        escape(csv.escape().empty() ? quote : csv.escape()[0]),
        escapes_need_quotes(csv.escapes_need_quotes()) {}

  struct Scanned {
    size_t marks = 0;
    uint32_t rows = 0;
    bool ends_in_quotes = false;
    // A quote that ends a field of several lines, though text follows it. The scan stopped there.
    std::optional<uint32_t> stray_quote;
  };

  // Goes through whole lines a byte at a time. Unless `marks` is null, writes the position after each separator and
  // each row's end to it. A lone CR that ends a row becomes an LF.
  Scanned Scan(std::span<char> text, bool starts_in_quotes, uint32_t* marks) const;

  // Takes away a field's quotes, and undoes its escapes in place.
  Field Unquote(char* text, Field field) const;

  char separator;
  char quote;
  // Equals `quote` if there is none.
  char escape;
  bool escapes_need_quotes;

 private:
  [[nodiscard]] bool IsBlank(char c) const { return (c == ' ' || c == '\t') && c != separator && c != quote; }
  [[nodiscard]] bool IsEscape(const char* at) const {
    return at[0] == escape && escape != quote && (at[1] == quote || at[1] == escape);
  }
  [[nodiscard]] bool EndsField(const char* at) const;
};

// Whether the first line that starts at or after `offset` continues a quoted field. This is never a guess.
Result<bool> StartsInQuotes(const pb::TextFormat& format, const ByteSource& source, uint64_t offset);

}  // namespace skep::warehouse

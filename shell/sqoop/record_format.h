// Sqoop's delimited text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "ingest/connectors/database.h"
#include "shell/sqoop/arguments.h"

namespace skep::sqoop {

struct RecordFormat {
  // For the files that an import writes, or with `for_input` those that an export reads.
  static Result<RecordFormat> From(const Arguments& arguments, bool for_input);
  // For rows that a worker is to convert: a text table that escapes, with binary values in Base64.
  static RecordFormat ForWorker();

  char field_delimiter = ',';
  char line_delimiter = '\n';
  std::optional<char> escape;
  std::optional<char> quote;
  bool always_quoted = false;
  std::string null_string = "null";
  std::string null_non_string = "null";
  bool nulls_were_chosen = false;
  bool for_worker = false;
  // Takes the place of each \n, \r and \001 in a string.
  std::optional<std::string> hive_replacement;
};

// A delimiter option's one character.
Result<std::optional<char>> CharacterOf(const std::optional<std::string>& option);

// Spells rows. Use from one thread at a time.
class RecordFormatter {
 public:
  // The arguments must outlive the formatter.
  RecordFormatter(const RecordFormat& format, const ingest::DatabaseColumns& columns);

  // Refuses a value that would not read back.
  Result<void> Append(std::string& out, ingest::Row row);
  // How many values are spelled as the user's text for NULL.
  uint64_t look_like_null() const { return look_like_null_; }

 private:
  std::string_view Spell(std::string_view value, ingest::ValueKind kind);
  Result<void> AppendField(std::string& out, std::string_view text, const ingest::DatabaseColumn& column);
  Result<void> AppendLookalike(std::string& out, std::string_view text, const ingest::DatabaseColumn& column);
  void AppendEscaped(std::string& out, std::string_view text) const;
  void AppendQuoted(std::string& out, std::string_view text) const;
  const std::string& NullFor(const ingest::DatabaseColumn& column) const;
  bool IsDelimiter(char c) const { return delimiters_[static_cast<uint8_t>(c)]; }

  const RecordFormat& format_;
  const ingest::DatabaseColumns& columns_;
  std::array<bool, 256> delimiters_{};
  std::array<bool, 256> special_{};  // Those, the quote and the escape.
  std::string spelled_;
  uint64_t look_like_null_ = 0;
};

}  // namespace skep::sqoop

#include "shell/sqoop/record_format.h"

#include <openssl/evp.h>

#include <algorithm>

#include "common/text.h"

namespace skep::sqoop {

using ingest::DatabaseColumn;
using ingest::ValueKind;

Result<std::optional<char>> CharacterOf(const std::optional<std::string>& option) {
  if (!option) return std::nullopt;
  const std::string text = Unescape(*option);
  if (text.size() == 1) return text.front();
  return Fail(Code::kInvalidArgument, "'{}' is not one ASCII character, or an escape such as \\t or \\001", *option);
}

Result<RecordFormat> RecordFormat::From(const Arguments& arguments, bool for_input) {
  const auto find = [&](const std::string& name) {
    return for_input ? arguments.FindAny({"input-" + name, name}) : arguments.Find(name);
  };
  RecordFormat format;
  if (arguments.Has("mysql-delimiters")) format = {.escape = '\\', .quote = '\''};
  TRY_ASSIGN(const auto fields, CharacterOf(find("fields-terminated-by")));
  TRY_ASSIGN(const auto lines, CharacterOf(find("lines-terminated-by")));
  TRY_ASSIGN(const auto escape, CharacterOf(find("escaped-by")));
  TRY_ASSIGN(const auto quote, CharacterOf(find("enclosed-by")));
  TRY_ASSIGN(const auto optional_quote, CharacterOf(find("optionally-enclosed-by")));
  format.field_delimiter = fields.value_or(format.field_delimiter);
  format.line_delimiter = lines.value_or(format.line_delimiter);
  if (escape) format.escape = escape;
  if (quote || optional_quote) format.quote = quote ? quote : optional_quote;
  // Sqoop's way to say none.
  if (format.quote == '\0') format.quote.reset();
  if (format.escape == '\0' || format.escape == format.quote) format.escape.reset();
  format.always_quoted = quote && format.quote;
  for (const char delimiter : {format.field_delimiter, format.line_delimiter}) {
    if (format.field_delimiter == format.line_delimiter || format.quote == delimiter || format.escape == delimiter) {
      return Fail(Code::kInvalidArgument, "the delimiters, the quote and the escape must all differ");
    }
  }
  format.nulls_were_chosen = find("null-string").has_value();
  format.null_string = Unescape(find("null-string").value_or(format.null_string));
  format.null_non_string = Unescape(find("null-non-string").value_or(format.null_non_string));
  const std::string breaks = {format.field_delimiter, format.line_delimiter, '\n', '\r'};
  if ((format.null_string + format.null_non_string).find_first_of(breaks) != std::string::npos) {
    return Fail(Code::kInvalidArgument, "the text for NULL cannot hold a delimiter or a line break");
  }
  return format;
}

RecordFormat RecordFormat::ForWorker() {
  return {
      .field_delimiter = '\001', .escape = '\\', .null_string = "\\N", .null_non_string = "\\N", .for_worker = true};
}

RecordFormatter::RecordFormatter(const RecordFormat& format, const ingest::DatabaseColumns& columns)
    : format_(format), columns_(columns) {
  delimiters_[static_cast<uint8_t>(format.field_delimiter)] = true;
  delimiters_[static_cast<uint8_t>(format.line_delimiter)] = true;
  // Hadoop's readers end a line at either.
  if (IsDelimiter('\n') || IsDelimiter('\r')) delimiters_['\n'] = delimiters_['\r'] = true;
  special_ = delimiters_;
  for (const std::optional<char> mark : {format.quote, format.escape}) {
    if (mark) special_[static_cast<uint8_t>(*mark)] = true;
  }
}

Result<void> RecordFormatter::Append(std::string& out, ingest::Row row) {
  if (row.size() != columns_.size()) return Fail(Code::kConflict, "the table's columns changed during the import");
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) out += format_.field_delimiter;
    if (row[i]) {
      TRY(AppendField(out, Spell(*row[i], columns_[i].kind), columns_[i]));
    } else if (format_.always_quoted) {
      out.append(1, *format_.quote).append(NullFor(columns_[i])).append(1, *format_.quote);
    } else {
      out += NullFor(columns_[i]);
    }
  }
  out += format_.line_delimiter;
  return {};
}

const std::string& RecordFormatter::NullFor(const DatabaseColumn& column) const {
  return column.kind == ValueKind::kText ? format_.null_string : format_.null_non_string;
}

std::string_view RecordFormatter::Spell(std::string_view value, ValueKind kind) {
  constexpr size_t kWholeSeconds = sizeof("2024-01-31 23:59:59") - 1;
  spelled_.clear();
  if (kind == ValueKind::kText && format_.hive_replacement) {
    for (const char c : value)
      c == '\n' || c == '\r' || c == '\001' ? spelled_ += * format_.hive_replacement : spelled_ += c;
  } else if (kind == ValueKind::kBinary && format_.for_worker) {
    spelled_.resize(((value.size() + 2) / 3 * 4) + 1);
    spelled_.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(spelled_.data()),
                                    reinterpret_cast<const uint8_t*>(value.data()), static_cast<int>(value.size())));
  } else if (kind == ValueKind::kBinary) {
    // As Hadoop's BytesWritable prints.
    for (const char& byte : value) spelled_.append(spelled_.empty() ? "" : " ").append(ToHex({&byte, 1}));
  } else if (kind == ValueKind::kTimestamp && !format_.for_worker && value.size() >= kWholeSeconds) {
    // As java.sql.Timestamp prints, with at least one digit after the point.
    spelled_ = value;
    if (value.size() == kWholeSeconds) spelled_ += ".0";
    while (spelled_.size() > kWholeSeconds + 2 && spelled_.back() == '0') spelled_.pop_back();
  } else {
    return value;
  }
  return spelled_;
}

Result<void> RecordFormatter::AppendField(std::string& out, std::string_view text, const DatabaseColumn& column) {
  const bool is_plain = std::ranges::none_of(text, [&](char c) { return special_[static_cast<uint8_t>(c)]; });
  if (text == NullFor(column) && (is_plain || format_.always_quoted)) return AppendLookalike(out, text, column);
  const bool is_alone = text.empty() && columns_.size() == 1 && format_.quote;
  if (is_plain && !format_.always_quoted && !is_alone) {
    out += text;
    return {};
  }
  const bool has_delimiter = std::ranges::any_of(text, [&](char c) { return IsDelimiter(c); });
  if (format_.quote && (format_.always_quoted || has_delimiter || is_alone || !format_.escape)) {
    AppendQuoted(out, text);
  } else if (format_.escape) {
    AppendEscaped(out, text);
  } else {
    return Fail(Code::kInvalidArgument,
                "a value of column {} holds {}, which would garble the rows; give --escaped-by '\\\\', "
                "--optionally-enclosed-by '\"' or --as-parquetfile",
                column.name, text.contains(format_.field_delimiter) ? "the field delimiter" : "a line break");
  }
  return {};
}

// For a value whose text is that for NULL.
Result<void> RecordFormatter::AppendLookalike(std::string& out, std::string_view text, const DatabaseColumn& column) {
  const size_t escapable = text.find_first_not_of("nr");
  const bool can_mark = column.kind == ValueKind::kText && !format_.always_quoted;
  if (can_mark && format_.quote) {
    AppendQuoted(out, text);
  } else if (can_mark && format_.escape && escapable != std::string_view::npos) {
    out.append(text.substr(0, escapable)).append(1, *format_.escape).append(text.substr(escapable));
  } else if (column.kind != ValueKind::kText || format_.nulls_were_chosen) {
    ++look_like_null_;
    format_.always_quoted ? AppendQuoted(out, text) : void(out += text);
  } else {
    return Fail(Code::kInvalidArgument,
                "a value of column {} is the text '{}', which would read back as NULL; give --null-string '\\\\N'",
                column.name, text);
  }
  return {};
}

void RecordFormatter::AppendEscaped(std::string& out, std::string_view text) const {
  for (const char c : text) {
    const bool is_special = special_[static_cast<uint8_t>(c)];
    if (is_special) out += *format_.escape;
    // A line break would end the row, even after an escape.
    out += is_special && c == '\n' ? 'n' : (is_special && c == '\r' ? 'r' : c);
  }
}

void RecordFormatter::AppendQuoted(std::string& out, std::string_view text) const {
  out += *format_.quote;
  for (const char c : text) {
    if (c == format_.quote || c == format_.escape) out += format_.escape.value_or(c);
    out += c;
  }
  out += *format_.quote;
}

}  // namespace skep::sqoop

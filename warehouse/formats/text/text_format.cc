#include "warehouse/formats/text/text_format.h"

#include <algorithm>
#include <array>

#include "common/regex.h"
#include "common/text.h"
#include "warehouse/formats/text/dialect.h"
#include "warehouse/formats/text/transcoder.h"

namespace skep::warehouse {
namespace {

// Each reader holds the footer back in memory. This is Hive's limit too.
constexpr uint32_t kMaxFooterLines = 100;
constexpr uint32_t kMaxHeaderLines = 1'000'000;

// These would change what is read, so they cannot be passed over.
constexpr auto kUnsupportedProperties =
    std::to_array<std::string_view>({"timestamp.formats", "textinputformat.record.delimiter"});

Result<void> ReadLineProperties(const FormatProperties& properties, pb::TextFormat& text) {
  for (const std::string_view name : kUnsupportedProperties) {
    if (properties.Find(name)) return Fail(Code::kUnsupported, "the property {} is not supported", name);
  }
  if (properties.Bytes(kLineDelimiterProperty, "\n") != "\n") {
    return Fail(Code::kUnsupported, "LINES TERMINATED BY supports only '\\n', which also reads CR and CRLF");
  }
  TRY_ASSIGN(const uint32_t header_lines, properties.Count("skip.header.line.count", kMaxHeaderLines));
  TRY_ASSIGN(const uint32_t footer_lines, properties.Count("skip.footer.line.count", kMaxFooterLines));
  text.set_header_lines(header_lines);
  text.set_footer_lines(footer_lines);
  const std::string encoding = properties.Find("serialization.encoding").value_or("UTF-8");
  if (!EqualsIgnoreCase(encoding, "UTF-8") && !EqualsIgnoreCase(encoding, "UTF8")) {
    text.set_encoding(encoding);
    TRY(Transcoder::For(text));
  }
  return {};
}

Result<void> ReadDelimiters(const FormatProperties& properties, pb::TextFormat& text) {
  text.set_field_delimiter(properties.Bytes(kFieldDelimiterProperty, properties.Bytes("serialization.format", "\001")));
  // Hive before release 3 stored this name misspelled.
  text.set_collection_delimiter(
      properties.Bytes(kCollectionDelimiterProperty, properties.Bytes("colelction.delim", "\002")));
  text.set_map_key_delimiter(properties.Bytes(kMapKeyDelimiterProperty, "\003"));
  if (properties.Find(kEscapeProperty)) text.set_escape(properties.Bytes(kEscapeProperty, "\\"));
  text.set_null_text(properties.Find(kNullFormatProperty).value_or("\\N"));
  TRY_ASSIGN(const bool takes_rest, properties.Flag("serialization.last.column.takes.rest"));
  text.set_last_column_takes_rest(takes_rest);
  TRY_ASSIGN(const bool loose_integers, properties.Flag("skep.text.loose.integers"));
  text.set_loose_integers(loose_integers);
  return {};
}

// As in Hive, only the first character counts.
Result<std::string> CsvCharacter(const FormatProperties& properties, std::string_view name, std::string_view fallback) {
  const std::string text = properties.Find(name).value_or(std::string(fallback));
  if (text.empty() || static_cast<uint8_t>(text[0]) >= 0x80 || IsLineBreak(text[0])) {
    return Fail(Code::kInvalidArgument, "{} must be an ASCII character other than a line break, not '{}'", name,
                Printable(text));
  }
  return text.substr(0, 1);
}

Result<void> ReadCsvProperties(const FormatProperties& properties, pb::TextFormat& text) {
  pb::CsvSyntax& csv = *text.mutable_csv();
  TRY_ASSIGN(*csv.mutable_separator(), CsvCharacter(properties, "separatorChar", ","));
  TRY_ASSIGN(*csv.mutable_quote(), CsvCharacter(properties, "quoteChar", "\""));
  TRY_ASSIGN(*csv.mutable_escape(), CsvCharacter(properties, "escapeChar", "\\"));
  if (csv.separator() == csv.quote() || csv.separator() == csv.escape()) {
    return Fail(Code::kInvalidArgument, "separatorChar must differ from quoteChar and escapeChar");
  }
  if (csv.escape() == csv.quote()) csv.clear_escape();
  TRY_ASSIGN(const bool escapes_need_quotes, properties.Flag("escapeInQuotesOnly"));
  csv.set_escapes_need_quotes(escapes_need_quotes);
  const std::optional<std::string> null_text = properties.Find(kNullFormatProperty);
  if (!null_text) return {};
  if (null_text->find_first_of(csv.separator() + csv.quote() + "\r\n") != std::string::npos) {
    return Fail(Code::kInvalidArgument, "the text for NULL cannot hold a separator, a quote or a line break");
  }
  csv.set_has_null_text(true);
  text.set_null_text(*null_text);
  return {};
}

Result<void> ReadJsonProperties(const FormatProperties& properties, pb::JsonSyntax& json) {
  const std::string binary = ToLower(properties.Find("json.binary.format").value_or("base64"));
  if (binary != "base64" && binary != "rawstring") {
    return Fail(Code::kInvalidArgument, "json.binary.format must be base64 or rawstring, not '{}'", binary);
  }
  TRY_ASSIGN(const bool ignore_malformed, properties.Flag("ignore.malformed.json"));
  json.set_raw_binary(binary == "rawstring");
  json.set_ignore_malformed(ignore_malformed);
  return {};
}

Result<void> ReadRegexProperties(const FormatProperties& properties, pb::RegexSyntax& regex) {
  const std::optional<std::string> pattern = properties.Find("input.regex");
  if (!pattern) return Fail(Code::kInvalidArgument, "RegexSerDe needs the serde property input.regex");
  TRY_ASSIGN(const bool ignore_case, properties.Flag("input.regex.case.insensitive"));
  regex.set_pattern(*pattern);
  regex.set_ignore_case(ignore_case);
  // The groups are counted at each read instead, so that columns and pattern can be altered one after the other.
  return Regex().Use(*pattern);
}

Result<void> CheckPrimitive(std::span<const Column> columns, std::string_view serde) {
  for (const Column& column : columns) {
    if (column.type.IsPrimitive()) continue;
    return Fail(Code::kUnsupported, "{} holds only primitive types, and column {} is {}", serde, column.name,
                column.type.ToString());
  }
  return {};
}

}  // namespace

Result<pb::TextFormat> MakeTextFormat(TextSyntax syntax, const FormatProperties& properties,
                                      std::span<const Column> columns) {
  pb::TextFormat text;
  TRY(ReadLineProperties(properties, text));
  switch (syntax) {
    case TextSyntax::kDelimited:
      TRY(ReadDelimiters(properties, text));
      TRY(Dialect::Make(text, columns));
      break;
    case TextSyntax::kCsv:
      TRY(CheckPrimitive(columns, "OpenCSVSerde"));
      TRY(ReadCsvProperties(properties, text));
      break;
    case TextSyntax::kJson:
      TRY(ReadJsonProperties(properties, *text.mutable_json()));
      break;
    case TextSyntax::kRegex:
      TRY(CheckPrimitive(columns, "RegexSerDe"));
      TRY(ReadRegexProperties(properties, *text.mutable_regex()));
      break;
  }
  return text;
}

}  // namespace skep::warehouse

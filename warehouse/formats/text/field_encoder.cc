#include "warehouse/formats/text/field_encoder.h"

#include <arrow/util/base64.h>

#include <algorithm>
#include <vector>

#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

std::string_view From(const std::string& out, size_t start) { return std::string_view(out).substr(start); }

bool IsReadableDay(const ValueView& values, int64_t row) {
  const TypeKind kind = values.type().kind();
  if (kind != TypeKind::kDate && kind != TypeKind::kTimestamp) return true;
  const int32_t day = kind == TypeKind::kDate ? values.Get<int32_t>(row) : DateOfTimestamp(values.Get<Int128>(row));
  return day >= kMinDate && day <= kMaxDate;
}

}  // namespace

Result<void> AppendFieldText(std::string& out, const ValueView& values, int64_t row) {
  if (values.type().kind() == TypeKind::kBinary) {
    out += arrow::util::base64_encode(values.GetString(row));
    return {};
  }
  if (!IsReadableDay(values, row)) return Fail(Code::kInvalidArgument, "the year is outside 0000..9999");
  values.AppendPrimitive(out, row);
  return {};
}

FieldEncoder::FieldEncoder(const Dialect& dialect) : dialect_(dialect) {
  special_['\n'] = special_['\r'] = true;
  if (dialect.escape) special_[static_cast<uint8_t>(*dialect.escape)] = true;
  for (const std::string& delimiter : dialect.delimiters) special_[static_cast<uint8_t>(delimiter[0])] = true;
}

bool FieldEncoder::HasSpecial(std::string_view text) const {
  bool found = false;
  for (const char c : text) found |= special_[static_cast<uint8_t>(c)];
  return found;
}

Result<void> FieldEncoder::AppendPart(std::string& out, const ValueView& values, int64_t row, size_t level,
                                      Ending ending) const {
  const size_t start = out.size();
  TRY(AppendValue(out, values, row, level + 1));
  return EndPart(out, start, level, ending);
}

Result<void> FieldEncoder::EndPart(std::string& out, size_t start, size_t level, Ending ending) const {
  const std::string& delimiter = dialect_.delimiters[level];
  const size_t size = out.size() - start;
  const bool is_plain = !HasSpecial(From(out, start));
  if (ending == Ending::kDelimiter) {
    if (dialect_.in_lines && IsLineBreak(delimiter.front())) {
      return Fail(Code::kInvalidArgument, "a line break as a delimiter would end the row");
    }
    out += delimiter;
  }
  if (is_plain) return {};
  const std::string_view text = From(out, start).substr(0, size);
  if (dialect_.in_lines && std::ranges::any_of(text, IsLineBreak)) {
    return Fail(Code::kInvalidArgument, "'{}' holds a line break; give the table ESCAPED BY '\\\\'", Printable(text));
  }
  const size_t expected = ending == Ending::kDelimiter ? size : std::string_view::npos;
  if (ending != Ending::kRest && dialect_.Find(From(out, start), level) != expected) {
    return Fail(Code::kInvalidArgument, "'{}' clashes with the delimiter '{}'; choose another{}", Printable(text),
                Printable(delimiter), dialect_.escape ? "" : ", or for a string give the table ESCAPED BY '\\\\'");
  }
  return {};
}

Result<void> FieldEncoder::AppendValue(std::string& out, const ValueView& values, int64_t row, size_t level) const {
  if (values.IsNull(row)) {
    out += dialect_.null_text;
    return {};
  }
  const size_t start = out.size();
  if (values.type().IsPrimitive()) {
    TRY(AppendPrimitive(out, values, row));
  } else if (values.type().IsUnion()) {
    TRY(AppendPart(out, values.children().front(), row, level, Ending::kDelimiter));
    TRY(AppendPart(out, values.Chosen(row), row, level, Ending::kRest));
  } else if (values.type().kind() == TypeKind::kStruct) {
    for (const ValueView& field : values.children()) {
      TRY(AppendPart(out, field, row, level,
                     &field == &values.children().back() ? Ending::kNothing : Ending::kDelimiter));
    }
  } else {
    TRY(AppendItems(out, values, row, level));
  }
  if (From(out, start) != dialect_.null_text) return {};
  return Fail(Code::kInvalidArgument, "this {} is written as '{}', which would read back as NULL{}",
              values.type().ToString(), Printable(dialect_.null_text),
              values.type().IsPrimitive() ? "; choose another NULL DEFINED AS" : "");
}

Result<void> FieldEncoder::AppendPrimitive(std::string& out, const ValueView& values, int64_t row) const {
  const size_t start = out.size();
  TRY(AppendFieldText(out, values, row));
  // Hive undoes escapes only in strings.
  if (dialect_.escape && values.type().IsString() && HasSpecial(From(out, start))) Escape(out, start, *dialect_.escape);
  return {};
}

void FieldEncoder::Escape(std::string& out, size_t start, char escape) const {
  const std::string text = out.substr(start);
  out.resize(start);
  for (char c : text) {
    // Escaped, these two letters would be line breaks. No delimiter that is in use starts with one.
    if (special_[static_cast<uint8_t>(c)] && c != 'n' && c != 'r') out += escape;
    if (c == '\n') c = 'n';
    if (c == '\r') c = 'r';
    out += c;
  }
}

Result<void> FieldEncoder::AppendItems(std::string& out, const ValueView& values, int64_t row, size_t level) const {
  const std::vector<ValueView>& children = values.children();
  const size_t start = out.size();
  const int64_t end = values.End(row);
  for (int64_t item = values.Begin(row); item < end; ++item) {
    const size_t item_start = out.size();
    if (values.type().kind() == TypeKind::kMap) {
      TRY(AppendPart(out, children[0], item, level + 1, Ending::kDelimiter));
      TRY(AppendPart(out, children[1], item, level + 1, Ending::kRest));
    } else {
      TRY(AppendValue(out, children[0], item, level + 1));
    }
    TRY(EndPart(out, item_start, level, item + 1 == end ? Ending::kNothing : Ending::kDelimiter));
  }
  if (out.size() == start && end > values.Begin(row)) {
    return Fail(Code::kInvalidArgument, "an array of one empty element would read back as an empty array");
  }
  return {};
}

}  // namespace skep::warehouse

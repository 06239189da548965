#include "warehouse/formats/text/field_decoder.h"

#include <arrow/util/base64.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "warehouse/formats/text/line_reader.h"
#include "warehouse/formats/text/plain_numbers.h"
#include "warehouse/types/arrays.h"
#include "warehouse/types/arrow_status.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

template <typename T>
constexpr std::array<T, PlainNumbers::kMaxScale + 1> kPowersOfTen = {1,      10,      100,       1000,
                                                                     10'000, 100'000, 1'000'000, 10'000'000};

// Returns the number of bytes written, which is at most text.size().
size_t Unescape(std::string_view text, char escape, char* out) {
  size_t size = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == escape && at + 1 < text.size()) {
      c = text[++at];
      if (c == 'n') c = '\n';
      if (c == 'r') c = '\r';
    }
    out[size++] = c;
  }
  return size;
}

// Java's decoder takes base64 with or without its padding. Returns it with.
std::optional<std::string> PaddedBase64(std::string_view text) {
  const std::string_view letters = text.substr(0, text.find_last_not_of('=') + 1);
  const size_t padding = (4 - (letters.size() % 4)) % 4;
  const auto is_letter = [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '/' && c <= '9') || c == '+';
  };
  if (padding == 3 || (text.size() != letters.size() && text.size() != letters.size() + padding) ||
      !std::ranges::all_of(letters, is_letter)) {
    return std::nullopt;
  }
  return std::string(letters).append(padding, '=');
}

}  // namespace

void FieldDecoder::NoteUnparsed(Field field, const Type& type) {
  if (IsNull(field) || field.size() == 0) return;
  if (failures_.count++ == 0 || field.begin < failures_.field.begin) {
    failures_.field = field;
    failures_.type = type;
  }
}

template <typename T, typename Parse>
void FieldDecoder::SetParsed(FixedWriter<T>& writer, size_t row, Field field, const Type& type, Parse parse) {
  if (const std::optional<T> value = IsNull(field) ? std::nullopt : parse(TextOf(field))) {
    writer.Set(row, *value);
  } else {
    writer.SetNull(row);
    NoteUnparsed(field, type);
  }
}

template <typename T, typename Parse>
ArrayPtr FieldDecoder::DecodeEach(const Type& type, std::span<const Field> fields, Parse parse) {
  FixedWriter<T> writer(std::ssize(fields));
  for (size_t row = 0; row < fields.size(); ++row) SetParsed(writer, row, fields[row], type, parse);
  return writer.Finish(type);
}

// A plain number is not compared with the text for NULL: Decode has seen to one that could pass for a number.
template <typename T, typename Convert, typename Parse>
ArrayPtr FieldDecoder::DecodeNumbers(const Type& type, std::span<const Field> fields, Convert convert, Parse parse) {
  FixedWriter<T> writer(std::ssize(fields));
  PlainNumbers numbers;
  for (size_t first = 0; first < fields.size(); first += PlainNumbers::kCount) {
    const auto group = fields.subspan(first, std::min(PlainNumbers::kCount, fields.size() - first));
    ReadPlainNumbers(text_, group, numbers);
    T* const out = writer.data() + first;
    for (size_t i = 0; i < group.size(); ++i) {
      if (!convert(numbers.digits[i], numbers.scales[i], out[i])) [[unlikely]] {
        SetParsed(writer, first + i, group[i], type, parse);
      }
    }
  }
  return writer.Finish(type);
}

template <typename T>
ArrayPtr FieldDecoder::DecodeIntegers(const Type& type, std::span<const Field> fields) {
  const auto convert = [](int64_t digits, uint64_t scale, T& out) {
    out = static_cast<T>(digits);
    return scale == 0 && out == digits;
  };
  return DecodeNumbers<T>(type, fields, convert, [&](std::string_view text) {
    const std::optional<int64_t> value = dialect_.loose_integers ? ParseLooseInteger(text) : ParseInteger(text);
    return value && std::in_range<T>(*value) ? std::optional(static_cast<T>(*value)) : std::nullopt;
  });
}

template <typename T, typename Parse>
ArrayPtr FieldDecoder::DecodeFloating(const Type& type, std::span<const Field> fields, Parse parse) {
  // The quotient of two numbers that T holds exactly is correctly rounded.
  const auto convert = [](int64_t digits, uint64_t scale, T& out) {
    constexpr int64_t kExact = int64_t{1} << std::numeric_limits<T>::digits;
    if (scale == PlainNumbers::kNotPlain || digits < -kExact || digits > kExact) return false;
    out = static_cast<T>(digits) / kPowersOfTen<T>[scale];
    return true;
  };
  return DecodeNumbers<T>(type, fields, convert, parse);
}

ArrayPtr FieldDecoder::DecodeDecimals(const Type& type, std::span<const Field> fields) {
  const auto convert = [limit = PowerOfTen(type.precision()), wanted = static_cast<uint64_t>(type.scale())](
                           int64_t digits, uint64_t scale, Int128& out) {
    if (scale > wanted || wanted - scale >= kPowersOfTen<int64_t>.size()) return false;
    out = Int128{digits} * kPowersOfTen<int64_t>[wanted - scale];
    return out > -limit && out < limit;
  };
  return DecodeNumbers<Int128>(
      type, fields, convert, [&](std::string_view text) { return ParseDecimal(text, type.precision(), type.scale()); });
}

ArrayPtr FieldDecoder::DecodeBooleans(const Type& type, std::span<const Field> fields) {
  BoolWriter writer(std::ssize(fields));
  for (int64_t row = 0; const Field field : fields) {
    if (const std::optional<bool> value = IsNull(field) ? std::nullopt : ParseBoolean(TextOf(field))) {
      writer.Set(row, *value);
    } else {
      writer.SetNull(row);
      NoteUnparsed(field, type);
    }
    ++row;
  }
  return writer.Finish();
}

Result<ArrayPtr> FieldDecoder::DecodeStrings(const Type& type, std::span<const Field> fields) {
  // Short values are copied as one fixed-size move, which runs into the padding at worst.
  constexpr size_t kMove = kTextPadding / 2;
  size_t total = 0;
  for (const Field field : fields) total += field.missing() ? 0 : field.size();
  StringWriter writer(std::ssize(fields), total + kMove);
  const std::optional<char> escape = has_escapes_ ? dialect_.escape : std::nullopt;
  const bool has_length = type.kind() != TypeKind::kString;
  for (const Field field : fields) {
    if (IsNull(field)) {
      writer.AppendNull();
      continue;
    }
    size_t size = field.size();
    char* out = writer.Reserve(size);
    if (escape) {
      size = Unescape(TextOf(field), *escape, out);
    } else if (size <= kMove) {
      std::memcpy(out, text_ + field.begin, kMove);
    } else {
      std::memcpy(out, text_ + field.begin, size);
    }
    writer.Commit(has_length ? FitToType({out, size}, type).size() : size);
  }
  return writer.Finish(type);
}

// Text that is not base64 stands for itself.
Result<ArrayPtr> FieldDecoder::DecodeBinary(const Type& type, std::span<const Field> fields) {
  StringWriter writer(std::ssize(fields));
  for (const Field field : fields) {
    if (IsNull(field)) {
      writer.AppendNull();
    } else if (const std::optional<std::string> base64 = PaddedBase64(TextOf(field))) {
      TRY_ASSIGN(const std::string bytes, FromArrow(arrow::util::base64_decode(*base64)));
      writer.Append(bytes);
    } else {
      writer.Append(TextOf(field));
    }
  }
  return writer.Finish(type);
}

Result<ArrayPtr> FieldDecoder::Decode(const Type& type, std::span<Field> fields, size_t level) {
  if (!type.IsPrimitive() || dialect_.null_text.find_first_of("0123456789") != std::string::npos) {
    std::ranges::replace_if(fields, [&](Field field) { return IsNull(field); }, kMissingField);
  }
  switch (type.kind()) {
    case TypeKind::kVoid:
      return MakeNulls(type, std::ssize(fields));
    case TypeKind::kBoolean:
      return DecodeBooleans(type, fields);
    case TypeKind::kTinyInt:
      return DecodeIntegers<int8_t>(type, fields);
    case TypeKind::kSmallInt:
      return DecodeIntegers<int16_t>(type, fields);
    case TypeKind::kInt:
      return DecodeIntegers<int32_t>(type, fields);
    case TypeKind::kBigInt:
      return DecodeIntegers<int64_t>(type, fields);
    case TypeKind::kFloat:
      return DecodeFloating<float>(type, fields, ParseFloat);
    case TypeKind::kDouble:
      return DecodeFloating<double>(type, fields, ParseDouble);
    case TypeKind::kDecimal:
      return DecodeDecimals(type, fields);
    case TypeKind::kDate:
      return DecodeEach<int32_t>(type, fields, ParseDate);
    case TypeKind::kTimestamp:
      return DecodeEach<Int128>(type, fields, ParseTimestamp);
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
      return DecodeStrings(type, fields);
    case TypeKind::kBinary:
      return DecodeBinary(type, fields);
    default:
      return DecodeNested(type, fields, level);
  }
}

}  // namespace skep::warehouse

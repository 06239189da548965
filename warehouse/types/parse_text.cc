#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstring>
#include <limits>

#include "common/text.h"
#include "warehouse/types/arrays.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool StartsCharacter(char c) { return (static_cast<uint8_t>(c) & 0xc0U) != 0x80; }

// As Java's String.trim, which drops control characters too.
std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// These consume the front of `text`.
bool Eat(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

bool EatMinus(std::string_view& text) { return !Eat(text, '+') && Eat(text, '-'); }

std::string_view EatDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// Takes up to `most` digits. Returns -1 if there are fewer than `least`.
[[gnu::always_inline]] inline int EatNumber(std::string_view& text, size_t least, size_t most) {
  int value = 0;
  size_t count = 0;
#pragma GCC unroll 4
  for (; count < most; ++count) {
    if (count == text.size() || !IsDigit(text[count])) break;
    value = (value * 10) + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count < least ? -1 : value;
}

[[gnu::always_inline]] inline std::optional<int32_t> EatDate(std::string_view& text) {
  const int year = EatNumber(text, 4, 4);
  const int month = Eat(text, '-') ? EatNumber(text, 1, 2) : -1;
  const int day = Eat(text, '-') ? EatNumber(text, 1, 2) : -1;
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok() || !(text.empty() || Eat(text, ' ') || Eat(text, 'T'))) return std::nullopt;
  return static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<int64_t> ParseTimeOfDay(std::string_view text) {
  constexpr size_t kFractionDigits = 9;
  const int64_t hour = EatNumber(text, 1, 2);
  const int64_t minute = Eat(text, ':') ? EatNumber(text, 1, 2) : -1;
  int64_t second = 0;
  int64_t nanos = 0;
  if (Eat(text, ':')) {
    second = EatNumber(text, 1, 2);
    if (Eat(text, '.')) {
      const size_t digits = std::min(text.size(), kFractionDigits);
      nanos = EatNumber(text, 1, kFractionDigits) * static_cast<int64_t>(kPowersOfTen[kFractionDigits - digits]);
    }
  }
  if (!text.empty() || std::min({hour, minute, second, nanos}) < 0 || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  return (((((hour * 60) + minute) * 60) + second) * kNanosPerSecond) + nanos;
}

template <typename T>
std::optional<T> ParseUnsignedFloating(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<T>::quiet_NaN();
  if (text == "Infinity") return std::numeric_limits<T>::infinity();
  if (text.empty() || !(IsDigit(text.front()) || text.front() == '.')) return std::nullopt;
  if (std::string_view("dDfF").contains(text.back())) text.remove_suffix(1);
  T value{};
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    if (text.starts_with('-') || text.find_first_of("pP") == std::string_view::npos) return std::nullopt;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::hex);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
  }
  // Out of range, fast_float leaves infinity or zero, as Java does.
  const auto parsed = fast_float::from_chars(text.begin(), text.end(), value);
  return parsed.ec != std::errc::invalid_argument && parsed.ptr == text.end() ? std::optional(value) : std::nullopt;
}

template <typename T>
std::optional<T> ParseFloating(std::string_view text) {
  text = TrimBlanks(text);
  const bool negative = EatMinus(text);
  const std::optional<T> value = ParseUnsignedFloating<T>(text);
  return value && negative ? -*value : value;
}

template <typename T, typename Parsed>
ArrayPtr OneValue(std::optional<Parsed> value, const Type& type) {
  if constexpr (sizeof(T) < sizeof(Parsed)) {
    if (value && !std::in_range<T>(*value)) value.reset();
  }
  if (!value) return MakeNulls(type, 1);
  FixedWriter<T> writer(1);
  writer.Set(0, static_cast<T>(*value));
  return writer.Finish(type);
}

}  // namespace

Int128 PowerOfTen(int exponent) { return kPowersOfTen[static_cast<size_t>(exponent)]; }

std::optional<bool> ParseBoolean(std::string_view text) {
  if (EqualsIgnoreCase(text, "true")) return true;
  if (EqualsIgnoreCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  const bool negative = EatMinus(text);
  const std::string_view digits = EatDigits(text);
  const std::string_view fraction = Eat(text, '.') ? EatDigits(text) : std::string_view();
  if (!text.empty() || (digits.empty() && fraction.empty())) return std::nullopt;
  uint64_t magnitude = 0;
  if (!digits.empty() && std::from_chars(digits.begin(), digits.end(), magnitude).ec != std::errc())
    return std::nullopt;
  if (magnitude > uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<int64_t> ParseLooseInteger(std::string_view text) {
  if (const std::optional<int64_t> plain = ParseInteger(text)) return plain;
  text = Trim(text);
  if (text.ends_with('L') || text.ends_with('l')) text.remove_suffix(1);
  if (const std::optional<int64_t> trimmed = ParseInteger(text)) return trimmed;
  const std::optional<double> real = ParseDouble(text);
  return real && *real > -0x1p63 && *real < 0x1p63 ? std::optional(static_cast<int64_t>(*real)) : std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) { return ParseFloating<double>(text); }

std::optional<float> ParseFloat(std::string_view text) { return ParseFloating<float>(text); }

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale) {
  constexpr size_t kMaxExponentDigits = 9;
  text = TrimBlanks(text);
  const bool negative = EatMinus(text);
  const std::string_view whole = EatDigits(text);
  const std::string_view fraction = Eat(text, '.') ? EatDigits(text) : std::string_view();
  int64_t kept = std::ssize(whole) + scale;
  if (Eat(text, 'e') || Eat(text, 'E')) {
    const bool shrinks = EatMinus(text);
    const int exponent = EatNumber(text, 1, kMaxExponentDigits);
    if (exponent < 0) return std::nullopt;
    kept += shrinks ? -exponent : exponent;
  }
  const size_t count = whole.size() + fraction.size();
  if (!text.empty() || count == 0) return std::nullopt;
  if (kept < 0) return 0;

  const auto digit = [&](size_t i) {
    if (i >= count) return 0;
    return (i < whole.size() ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  const Int128 full = PowerOfTen(precision - 1);
  Int128 value = 0;
  for (size_t i = 0; std::cmp_less(i, kept) && (i < count || value != 0); ++i) {
    if (value >= full) return std::nullopt;
    value = (value * 10) + digit(i);
  }
  if (digit(static_cast<size_t>(kept)) >= 5 && ++value == PowerOfTen(precision)) return std::nullopt;
  return negative ? -value : value;
}

std::optional<int32_t> ParseDate(std::string_view text) {
  text = TrimBlanks(text);
  return EatDate(text);
}

std::optional<Int128> ParseTimestamp(std::string_view text) {
  text = TrimBlanks(text);
  const std::optional<int32_t> days = EatDate(text);
  const std::optional<int64_t> nanos = text.empty() ? 0 : ParseTimeOfDay(text);
  if (!days || !nanos) return std::nullopt;
  return (Int128{*days} * kNanosPerDay) + *nanos;
}

std::optional<int32_t> ParseYearMonthInterval(std::string_view text) {
  text = TrimBlanks(text);
  const bool negative = EatMinus(text);
  const int years = EatNumber(text, 1, 8);
  const int months = Eat(text, '-') ? EatNumber(text, 1, 2) : -1;
  if (!text.empty() || years < 0 || months < 0 || months > 11) return std::nullopt;
  return ((years * 12) + months) * (negative ? -1 : 1);
}

std::optional<Int128> ParseDayTimeInterval(std::string_view text) {
  text = TrimBlanks(text);
  const bool negative = EatMinus(text);
  const int days = EatNumber(text, 1, 9);
  const std::optional<int64_t> nanos = Eat(text, ' ') ? ParseTimeOfDay(text) : std::nullopt;
  if (days < 0 || !nanos) return std::nullopt;
  return ((Int128{days} * kNanosPerDay) + *nanos) * (negative ? -1 : 1);
}

size_t CountCharacters(std::string_view text) {
  // Eight bytes at a time: one that continues a character starts with the bits 10.
  constexpr uint64_t kLowBits = 0x0101010101010101;
  size_t count = 0;
  for (uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    count += sizeof(word) - ((((word >> 7) & ~(word >> 6) & kLowBits) * kLowBits) >> 56);
  }
  return count + static_cast<size_t>(std::ranges::count_if(text, StartsCharacter));
}

std::string_view FitToType(std::string_view text, const Type& type) {
  if (type.kind() != TypeKind::kVarchar && type.kind() != TypeKind::kChar) return text;
  if (std::ssize(text) > type.length()) {
    int seen = 0;
    text = {text.begin(),
            std::ranges::find_if(text, [&](char c) { return StartsCharacter(c) && ++seen > type.length(); })};
  }
  if (type.kind() == TypeKind::kChar) text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text;
}

ArrayPtr ParseValue(std::string_view text, const Type& type) {
  switch (type.kind()) {
    case TypeKind::kBoolean: {
      const std::optional<bool> value = ParseBoolean(text);
      if (!value) break;
      BoolWriter writer(1);
      writer.Set(0, *value);
      return writer.Finish();
    }
    case TypeKind::kTinyInt:
      return OneValue<int8_t>(ParseInteger(text), type);
    case TypeKind::kSmallInt:
      return OneValue<int16_t>(ParseInteger(text), type);
    case TypeKind::kInt:
      return OneValue<int32_t>(ParseInteger(text), type);
    case TypeKind::kBigInt:
      return OneValue<int64_t>(ParseInteger(text), type);
    case TypeKind::kFloat:
      return OneValue<float>(ParseFloat(text), type);
    case TypeKind::kDouble:
      return OneValue<double>(ParseDouble(text), type);
    case TypeKind::kDecimal:
      return OneValue<Int128>(ParseDecimal(text, type.precision(), type.scale()), type);
    case TypeKind::kDate:
      return OneValue<int32_t>(ParseDate(text), type);
    case TypeKind::kTimestamp:
      return OneValue<Int128>(ParseTimestamp(text), type);
    case TypeKind::kIntervalYearMonth:
      return OneValue<int32_t>(ParseYearMonthInterval(text), type);
    case TypeKind::kIntervalDayTime:
      return OneValue<Int128>(ParseDayTimeInterval(text), type);
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kBinary: {
      StringWriter writer(1, text.size());
      writer.Append(FitToType(text, type));
      if (Result<ArrayPtr> array = writer.Finish(type)) return *std::move(array);
      break;
    }
    default:
      break;
  }
  return MakeNulls(type, 1);
}

}  // namespace skep::warehouse

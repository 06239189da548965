// Numbers and dates as people and spreadsheets spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warehouse/types/type.h"

namespace skep::warehouse {

// Without spaces, no-break spaces and tabs at its ends.
std::string_view TrimCell(std::string_view text);

// The parts point into the text that was read.
struct SpelledNumber {
  // As CAST reads it, such as -1234.5.
  void AppendPlain(std::string& out) const;

  std::string_view whole;  // With its marks between thousands.
  std::string_view fraction;
  std::string_view exponent;  // With its `e`.
  std::string_view currency;
  std::string_view word;  // NaN or Infinity, in place of digits.
  int whole_digits = 0;
  bool negative = false;
  bool has_plus = false;
  bool has_late_sign = false;  // Brackets, or a minus at the end.
  bool is_plain = true;        // CAST reads the text as it is.
};

// `mark` is the decimal point or comma. The other one, a space or an apostrophe may part thousands.
std::optional<SpelledNumber> ReadSpelledNumber(std::string_view text, char mark);

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst };

// From DMY or MDY, in any case.
std::optional<DateOrder> ParseDateOrder(std::string_view text);

struct SpelledTime {
  Int128 nanos = 0;  // In UTC, if the text has a zone.
  bool has_time = false;
  bool has_zone = false;
  bool is_plain = true;  // CAST reads the text as it is.
  char order_mark = 0;   // What parts the day from the month, if only the order tells them apart.
};

// A date whose year has four digits, then optionally a time and a zone.
std::optional<SpelledTime> ReadSpelledTime(std::string_view text, DateOrder order);

}  // namespace skep::warehouse

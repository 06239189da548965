#include "warehouse/types/spelled_values.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "common/text.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace spelled {
namespace {

using std::string_view;

constexpr auto kBlanks = std::to_array<string_view>({" ", "\t", "\u00A0", "\u202F"});
constexpr auto kOtherGroupMarks = std::to_array<string_view>({" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"});
constexpr auto kCurrencies = std::to_array<string_view>({"$", "€", "£", "¥", "￥", "₹"});
constexpr auto kMonths = std::to_array<string_view>({"january", "february", "march", "april", "may", "june", "july",
                                                     "august", "september", "october", "november", "december"});

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

// Takes text apart from its front.
struct Cursor {
  bool Eat(char c) {
    if (rest.empty() || rest.front() != c) return false;
    rest.remove_prefix(1);
    return true;
  }
  bool Eat(string_view prefix) {
    if (!rest.starts_with(prefix)) return false;
    rest.remove_prefix(prefix.size());
    return true;
  }
  // Empty if none is there.
  string_view EatAny(std::span<const string_view> prefixes) {
    const auto found = std::ranges::find_if(prefixes, [&](string_view prefix) { return Eat(prefix); });
    return found == prefixes.end() ? string_view() : *found;
  }
  string_view EatWhile(bool (*wanted)(char)) {
    const string_view run(rest.begin(), std::ranges::find_if_not(rest, wanted));
    rest.remove_prefix(run.size());
    return run;
  }
  // Negative unless it has that many digits.
  int EatNumber(size_t least, size_t most) {
    const string_view digits = EatWhile(IsDigit);
    if (digits.size() < least || digits.size() > most) return -1;
    return std::ranges::fold_left(digits, 0, [](int value, char c) { return (value * 10) + c - '0'; });
  }

  string_view rest;
};

bool EatSign(Cursor& cursor, SpelledNumber& number) {
  number.has_plus = cursor.Eat('+');
  number.negative = !number.has_plus && cursor.Eat('-');
  if (number.has_plus || number.negative) return true;
  number.negative = cursor.Eat("\u2212");
  number.is_plain &= !number.negative;
  return number.negative;
}

// Returns what parts the thousands, if anything does.
string_view EatWhole(Cursor& cursor, char mark, SpelledNumber& number) {
  constexpr size_t kGroup = 3;
  const char* start = cursor.rest.begin();
  const string_view first = cursor.EatWhile(IsDigit);
  number.whole_digits = static_cast<int>(first.size());
  string_view group_mark;
  while (!cursor.rest.empty() && cursor.rest.front() != mark && !first.empty() && first.size() <= kGroup &&
         first.front() != '0') {
    Cursor ahead = cursor;
    const string_view usual = mark == '.' ? "," : ".";
    const string_view found = ahead.Eat(usual) ? usual : ahead.EatAny(kOtherGroupMarks);
    if (found.empty() || (!group_mark.empty() && found != group_mark) || ahead.EatWhile(IsDigit).size() != kGroup)
      break;
    group_mark = found;
    number.whole_digits += kGroup;
    cursor = ahead;
  }
  number.whole = {start, cursor.rest.begin()};
  return group_mark;
}

// Telephone numbers and network addresses have groups of three digits too.
bool MayBeOtherGroups(const SpelledNumber& number, string_view group_mark) {
  if (!number.fraction.empty() || !number.currency.empty()) return false;
  if (group_mark != ".") return group_mark == " ";
  const std::vector<string_view> groups = Split(number.whole, '.');
  return groups.size() == 4 && std::ranges::all_of(groups, [](string_view group) { return ParseInt(group) <= 255; });
}

bool EatExponent(Cursor& cursor, SpelledNumber& number) {
  constexpr int kMaxExponent = 300;
  const char* start = cursor.rest.begin();
  if (!cursor.Eat('e') && !cursor.Eat('E')) return true;
  if (!cursor.Eat('-')) cursor.Eat('+');
  const int exponent = cursor.EatNumber(1, 3);
  number.exponent = {start, cursor.rest.begin()};
  return exponent >= 0 && exponent + number.whole_digits <= kMaxExponent;
}

std::optional<SpelledNumber> ReadWord(string_view text, SpelledNumber number) {
  if (EqualsIgnoreCase(text, "nan")) number.word = "NaN";
  if (EqualsIgnoreCase(text, "inf") || EqualsIgnoreCase(text, "infinity")) number.word = "Infinity";
  number.is_plain = false;
  return number.word.empty() ? std::nullopt : std::optional(number);
}

std::optional<SpelledNumber> ReadNumber(std::string_view text, char mark) {
  SpelledNumber number;
  Cursor cursor{text};
  const bool in_brackets = cursor.Eat('(');
  bool has_sign = in_brackets || EatSign(cursor, number);
  if (cursor.rest.empty()) return std::nullopt;
  if (!IsDigit(cursor.rest.front())) {
    if (!in_brackets && IsLetter(cursor.rest.front())) return ReadWord(cursor.rest, number);
    number.currency = cursor.EatAny(kCurrencies);
    if (!number.currency.empty()) cursor.EatAny(kBlanks);
    has_sign = has_sign || EatSign(cursor, number);
  }
  const std::string_view group_mark = EatWhole(cursor, mark, number);
  if (cursor.Eat(mark)) {
    number.fraction = cursor.EatWhile(IsDigit);
    if (number.fraction.empty()) return std::nullopt;
    number.is_plain &= mark == '.';
  }
  if ((number.whole.empty() && number.fraction.empty()) || !EatExponent(cursor, number)) return std::nullopt;
  if (!cursor.rest.empty() || in_brackets) {
    if (Cursor ahead = cursor; number.currency.empty()) {
      ahead.EatAny(kBlanks);
      number.currency = ahead.EatAny(kCurrencies);
      if (!number.currency.empty()) cursor = ahead;
    }
    number.has_late_sign = in_brackets ? cursor.Eat(')') : !has_sign && cursor.Eat('-');
    number.negative |= number.has_late_sign;
    if (!cursor.rest.empty() || (in_brackets && !number.has_late_sign)) return std::nullopt;
  }
  if (!group_mark.empty() && MayBeOtherGroups(number, group_mark)) return std::nullopt;
  number.is_plain &= group_mark.empty() && number.currency.empty() && !number.has_late_sign;
  return number;
}

// From 1, or negative.
int EatMonthName(Cursor& cursor) {
  const std::string name = ToLower(cursor.EatWhile(IsLetter));
  const auto* found = std::ranges::find_if(kMonths, [&](string_view month) { return month.starts_with(name); });
  cursor.Eat('.');
  return name.size() < 3 || found == kMonths.end() ? -1 : static_cast<int>(found - kMonths.begin()) + 1;
}

// A part that was not read is negative.
struct Day {
  int year = -1;
  int month = -1;
  int day = -1;
};

Day EatDayFromYear(Cursor& cursor, int year, SpelledTime& time) {
  if (cursor.Eat("年")) {
    const int month = cursor.EatNumber(1, 2);
    const int day = cursor.Eat("月") ? cursor.EatNumber(1, 2) : -1;
    return cursor.Eat("日") ? Day{year, month, day} : Day{};
  }
  const char mark = cursor.rest.front();
  if (!cursor.Eat('-') && !cursor.Eat('/') && !cursor.Eat('.')) return {};
  time.is_plain = mark == '-';
  const int month = cursor.EatNumber(1, 2);
  return cursor.Eat(mark) ? Day{year, month, cursor.EatNumber(1, 2)} : Day{};
}

Day EatDay(Cursor& cursor, DateOrder order, SpelledTime& time) {
  time.is_plain = false;
  if (!IsDigit(cursor.rest.front())) {
    const int month = EatMonthName(cursor);
    const int day = cursor.Eat(' ') ? cursor.EatNumber(1, 2) : -1;
    cursor.Eat(',');
    return cursor.Eat(' ') ? Day{cursor.EatNumber(4, 4), month, day} : Day{};
  }
  const size_t size = cursor.rest.size();
  const int first = cursor.EatNumber(1, 4);
  const size_t digits = size - cursor.rest.size();
  if (cursor.rest.empty() || digits == 3) return {};
  if (digits == 4) return EatDayFromYear(cursor, first, time);
  const char mark = cursor.rest.front();
  if (!string_view("-/. ").contains(mark) || !cursor.Eat(mark) || cursor.rest.empty()) return {};
  const bool named = IsLetter(cursor.rest.front());
  const int second = named ? EatMonthName(cursor) : cursor.EatNumber(1, 2);
  if ((!named && mark == ' ') || !cursor.Eat(mark)) return {};
  if (!named && first != second) time.order_mark = mark;
  const int year = cursor.EatNumber(4, 4);
  return named || order == DateOrder::kDayFirst ? Day{year, second, first} : Day{year, first, second};
}

// Returns the seconds ahead of UTC.
std::optional<int> EatZone(Cursor& cursor) {
  if (cursor.Eat('Z') || cursor.Eat("UTC")) return 0;
  const int sign = cursor.Eat('-') ? -1 : static_cast<int>(cursor.Eat('+'));
  const size_t size = cursor.rest.size();
  int hours = cursor.EatNumber(2, 4);
  int minutes = 0;
  if (size - cursor.rest.size() == 4) {
    minutes = hours % 100;
    hours /= 100;
  } else if (cursor.Eat(':')) {
    minutes = cursor.EatNumber(2, 2);
  }
  if (sign == 0 || hours < 0 || hours > 18 || minutes < 0 || minutes > 59) return std::nullopt;
  return sign * ((hours * 60) + minutes) * 60;
}

bool EatTimeOfDay(Cursor& cursor, SpelledTime& time) {
  constexpr size_t kNanoDigits = 9;
  int hours = cursor.EatNumber(1, 2);
  const int minutes = cursor.Eat(':') ? cursor.EatNumber(2, 2) : -1;
  const bool has_seconds = cursor.Eat(':');
  int seconds = has_seconds ? cursor.EatNumber(2, 2) : 0;
  if (has_seconds && cursor.Eat('.')) {
    const size_t size = cursor.rest.size();
    const int fraction = cursor.EatNumber(1, kNanoDigits);
    if (fraction < 0) return false;
    time.nanos += fraction * PowerOfTen(static_cast<int>(kNanoDigits - (size - cursor.rest.size())));
  }
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59) return false;
  if (!cursor.rest.empty()) {
    time.is_plain = false;
    cursor.EatAny(kBlanks);
    const bool is_late = EqualsIgnoreCase(cursor.rest, "pm");
    if (is_late || EqualsIgnoreCase(cursor.rest, "am")) {
      if (hours == 0 || hours > 12) return false;
      hours = (hours % 12) + (is_late ? 12 : 0);
    } else {
      const std::optional<int> ahead = EatZone(cursor);
      if (!ahead || !cursor.rest.empty()) return false;
      time.has_zone = true;
      seconds -= *ahead;
    }
  }
  time.nanos += Int128{(hours * 3600) + (minutes * 60) + seconds} * kNanosPerSecond;
  return true;
}

}  // namespace
}  // namespace spelled

std::string_view TrimCell(std::string_view text) {
  const auto may_be_blank = [](char c) { return static_cast<int8_t>(c) <= ' '; };
  if (text.empty() || (!may_be_blank(text.front()) && !may_be_blank(text.back()))) return text;
  for (size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view blank : spelled::kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

void SpelledNumber::AppendPlain(std::string& out) const {
  if (negative) out += '-';
  out += word;
  std::ranges::copy_if(whole, std::back_inserter(out), spelled::IsDigit);
  if (!fraction.empty()) out.append(1, '.').append(fraction);
  out += exponent;
}

std::optional<SpelledNumber> ReadSpelledNumber(std::string_view text, char mark) {
  return spelled::ReadNumber(text, mark);
}

std::optional<DateOrder> ParseDateOrder(std::string_view text) {
  if (EqualsIgnoreCase(text, "DMY")) return DateOrder::kDayFirst;
  return EqualsIgnoreCase(text, "MDY") ? std::optional(DateOrder::kMonthFirst) : std::nullopt;
}

std::optional<SpelledTime> ReadSpelledTime(std::string_view text, DateOrder order) {
  if (text.empty()) return std::nullopt;
  SpelledTime time;
  spelled::Cursor cursor{text};
  const auto [year, month, day] = spelled::EatDay(cursor, order, time);
  if (year <= 0 || month < 0 || day < 0) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  time.nanos = Int128{std::chrono::sys_days(date).time_since_epoch().count()} * kNanosPerDay;
  if (cursor.rest.empty()) return time;
  time.has_time = true;
  if (cursor.Eat(',')) time.is_plain = false;
  if ((!cursor.Eat(' ') && !cursor.Eat('T')) || !spelled::EatTimeOfDay(cursor, time)) return std::nullopt;
  return time.nanos < Int128{kMaxDate + 1} * kNanosPerDay ? std::optional(time) : std::nullopt;
}

}  // namespace skep::warehouse

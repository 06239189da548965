#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warehouse/types/batch.h"
#include "warehouse/types/type.h"

// Single values to and from text, as Hive reads and prints them. Text tables, casts and partition names share these.
// A parser returns nullopt where Hive gives NULL.
namespace skep::warehouse {

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerDay = 86'400 * kNanosPerSecond;
// The days of 0000-01-01 and 9999-12-31.
inline constexpr int32_t kMinDate = -719'528;
inline constexpr int32_t kMaxDate = 2'932'896;

// `exponent` is in 0..38.
Int128 PowerOfTen(int exponent);
// The day that a timestamp falls on.
int32_t DateOfTimestamp(Int128 nanos);

// `true` or `false`, in any case.
std::optional<bool> ParseBoolean(std::string_view text);
// A sign, digits, and a fraction that is dropped: "-12.9" is -12. No blanks and no exponent.
std::optional<int64_t> ParseInteger(std::string_view text);
// As Pig reads one: also with blanks around, an exponent, or a final `L`.
std::optional<int64_t> ParseLooseInteger(std::string_view text);
// As Java's Double.parseDouble: blanks around, NaN, Infinity, a final `d` or `f`, hexadecimal.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);
// The unscaled value, rounded half up to `scale`; nullopt if it then exceeds `precision`. Takes blanks and exponents.
std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale);
// yyyy-[m]m-[d]d with blanks around; a time after it is dropped. A day that does not exist is nullopt.
std::optional<int32_t> ParseDate(std::string_view text);
// A date, then optionally a space or `T` and [h]h:[m]m[:[s]s[.fffffffff]].
std::optional<Int128> ParseTimestamp(std::string_view text);
// [-]years-months, as months.
std::optional<int32_t> ParseYearMonthInterval(std::string_view text);
// [-]days h:m:s[.fffffffff], as nanoseconds.
std::optional<Int128> ParseDayTimeInterval(std::string_view text);

// What a string type keeps of `text`: at most its length in characters and, for CHAR, no trailing spaces.
std::string_view FitToType(std::string_view text, const Type& type);
// The number of UTF-8 characters.
size_t CountCharacters(std::string_view text);

// A one-row array of a primitive type, which holds NULL if `text` does not parse.
ArrayPtr ParseValue(std::string_view text, const Type& type);

void AppendInteger(std::string& out, int64_t value);
// As Java's toString, with the shortest digits that read back: 100.0, 1.0E7, 1.0E-4, NaN, -Infinity.
void AppendDouble(std::string& out, double value);
void AppendFloat(std::string& out, float value);
// With exactly `scale` digits after the point.
void AppendDecimal(std::string& out, Int128 unscaled, int scale);
// The same without the fraction's trailing zeros.
void AppendTrimmedDecimal(std::string& out, Int128 unscaled, int scale);
void AppendDate(std::string& out, int32_t days);
// yyyy-mm-dd hh:mm:ss, and the fraction without trailing zeros if there is one.
void AppendTimestamp(std::string& out, Int128 nanos);
void AppendYearMonthInterval(std::string& out, int32_t months);
void AppendDayTimeInterval(std::string& out, Int128 nanos);

}  // namespace skep::warehouse

#include <optional>
#include <string>

#include "mrexec/expr/conversions.h"
#include "mrexec/functions/calendar.h"
#include "mrexec/functions/date_pattern.h"
#include "mrexec/functions/registry.h"
#include "warehouse/types/value_text.h"

namespace skep::mrexec {
namespace {

using std::string_view;

constexpr string_view kDefaultPattern = "yyyy-MM-dd HH:mm:ss";

// Reports a bad constant pattern before the query runs.
template <typename F>
Result<ExprPtr> BindWithDatePattern(Call& call) {
  if (call.args.size() == 2) TRY(DatePattern().Use(call.ConstantString(1).value_or("")));
  return BindRowFunction(call, F());
}

struct DateFormat {
  static constexpr Doc kDoc{"date_format", "date_format(t, pattern)",
                            "The time in a pattern of Java's SimpleDateFormat."};
  DatePattern compiled;
  std::string out;
  Result<string_view> operator()(Timestamp time, string_view pattern) {
    TRY(compiled.Use(pattern));
    out.clear();
    compiled.Append(out, time);
    return out;
  }
};

struct FromUnixTime {
  static constexpr Doc kDoc{"from_unixtime", "from_unixtime(seconds [, pattern])",
                            "Seconds since 1970 as text in UTC, by default as yyyy-MM-dd HH:mm:ss."};
  DateFormat format;
  Result<std::optional<string_view>> operator()(int64_t seconds, std::optional<string_view> pattern) {
    if (seconds < warehouse::kMinDate * kSecondsPerDay || seconds / kSecondsPerDay > warehouse::kMaxDate) {
      return std::nullopt;
    }
    return format({Int128{seconds} * warehouse::kNanosPerSecond}, pattern.value_or(kDefaultPattern));
  }
};

struct UnixTimestamp {
  static constexpr Doc kDoc{
      "unix_timestamp to_unix_timestamp", "unix_timestamp([t [, pattern]])",
      "The seconds since 1970 of a time in UTC, of a string in the pattern, or of the query's start."};
  DatePattern compiled;
  Result<std::optional<int64_t>> operator()(string_view text, std::optional<string_view> pattern) {
    TRY(compiled.Use(pattern.value_or(kDefaultPattern)));
    TRY_ASSIGN(const std::optional<Timestamp> time, compiled.Parse(text));
    return time.transform(EpochSeconds);
  }
  static Result<ExprPtr> Bind(Call& call) {
    TRY(call.CheckCount(0, 2));
    if (call.args.empty()) return MakeBigInt(call.facts->start_nanos / warehouse::kNanosPerSecond);
    if (!IsTemporal(call.type(0))) return BindWithDatePattern<UnixTimestamp>(call);
    // As in Hive, a pattern has no bearing on a value that is a time already.
    call.args.resize(1);
    return BindRowFunction(call, &EpochSeconds);
  }
};

}  // namespace

void RegisterDateFormats(Registry& registry) {
  registry.Add(DateFormat::kDoc, BindWithDatePattern<DateFormat>);
  registry.Add(FromUnixTime::kDoc, BindWithDatePattern<FromUnixTime>);
  registry.Add<UnixTimestamp>();
}

}  // namespace skep::mrexec

// The built-in functions of strings, numbers and times.

#include <array>

#include "pig/translate/builtins.h"
#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"
#include "warehouse/types/arrays.h"

namespace skep::pig {
namespace {

using mrexec::MakeBigInt;
using mrexec::MakeInt;
using mrexec::MakeString;

ExprPtr ArgumentOr(const Invocation& call, size_t i, const ExprPtr& fallback) {
  return i < call.args.size() ? call.args[i].expr : fallback;
}

Result<Value> BagOfTexts(Result<ExprPtr> tuples, Kind kind) {
  TRY_ASSIGN(Value bag, MakeValue(Kind::kBag, std::move(tuples)));
  bag.field.fields = {{.kind = kind}};
  return bag;
}

Result<Value> Words(Invocation& call) {
  const Value& text = call.args[0];
  TRY_ASSIGN(Value bag,
             BagOfTexts(Call("pig.tokenize", {text.expr, ArgumentOr(call, 1, MakeString(" \",()*"))}), Kind::kChars));
  bag.field.name = "bag_of_tokenTuples_from_" + (text.field.name.empty() ? "null" : text.field.name);
  bag.field.tuple_name = "tuple_of_tokens";
  bag.field.fields[0].name = "token";
  return bag;
}

Result<Value> SplitText(Invocation& call) {
  const bool to_bag = call.name == "STRSPLITTOBAG";
  Result<ExprPtr> parts =
      Call(to_bag ? "pig.splittobag" : "pig.split",
           {call.args[0].expr, ArgumentOr(call, 1, MakeString("\\s")), ArgumentOr(call, 2, MakeInt(0))});
  return to_bag ? BagOfTexts(std::move(parts), Kind::kBytes) : MakeValue(Kind::kTuple, std::move(parts));
}

Result<Value> ExtractAll(Invocation& call) {
  return MakeValue(Kind::kTuple, Call("pig.groups", {call.args[0].expr, WholeMatch(call.args[1].expr)}));
}

Result<Value> SearchAll(Invocation& call) {
  return BagOfTexts(Call("pig.search", {call.args[0].expr, call.args[1].expr}), Kind::kChars);
}

Result<Value> JoinTexts(Invocation& call) {
  Kind kind = Kind::kBytes;
  for (const Value& arg : call.args) {
    if (!arg.field.IsText()) {
      return Fail(Code::kInvalidArgument, "CONCAT takes chararray, not {}; cast it", NameOf(arg.field.kind));
    }
    kind = std::max(kind, arg.field.kind);
  }
  return MakeValue(kind, mrexec::MakeCall("concat", ExpressionsOf({.fields = call.args})));
}

Result<Value> ChangeFirst(Invocation& call) {
  const ExprPtr& text = call.args[0].expr;
  const auto first = Call(call.name == "UCFIRST" ? "upper" : "lower", {Call("substr", {text, MakeInt(1), MakeInt(1)})});
  return MakeValue(Kind::kChars, Call("concat", {first, Call("substr", {text, MakeInt(2)})}));
}

Result<Value> SameLetters(Invocation& call) {
  return MakeValue(Kind::kBoolean, Call("=", {Call("lower", {call.args[0].expr}), Call("lower", {call.args[1].expr})}));
}

Result<Value> Magnitude(Invocation& call) {
  const Value& number = call.args[0];
  TRY_ASSIGN(const ExprPtr magnitude, Call("abs", {number.expr}));
  return MakeValue(number.field.kind, mrexec::MakeCast(magnitude, number.expr->type));
}

Result<Value> RoundWhole(Invocation& call) {
  TRY_ASSIGN(const Value rounded, MakeValue(Kind::kLong, Call("pig.round", {call.args[0].expr})));
  return call.args[0].field.kind == Kind::kFloat ? Cast(rounded, {.kind = Kind::kInt}) : rounded;
}

Result<Value> RoundTo(Invocation& call) {
  // The numbers of Java's RoundingMode.
  const ExprPtr half_up = MakeInt(4);
  const ExprPtr half_even = MakeInt(6);
  const ExprPtr mode = ArgumentOr(call, 2, half_even);
  if (!Equal(*mode, *half_up) && !Equal(*mode, *half_even)) {
    return Fail(Code::kUnsupported, "ROUND_TO supports only the modes 4 (half up) and 6 (half even)");
  }
  const Kind kind = call.args[0].field.kind;
  TRY_ASSIGN(const Value number, Cast(call.args[0], {.kind = kind < Kind::kFloat ? Kind::kDouble : kind}));
  return MakeValue(number.field.kind,
                   Call(Equal(*mode, *half_up) ? "round" : "bround", {number.expr, call.args[1].expr}));
}

// Joda's letters, where they differ from those of SimpleDateFormat.
ExprPtr JavaPattern(const ExprPtr& joda) {
  if (!joda->IsLiteral() || joda->IsNull()) return joda;
  std::string pattern(warehouse::StringView(*joda->value)[0]);
  bool quoted = false;
  for (char& c : pattern) {
    quoted = quoted != (c == '\'');
    const size_t letter = std::string_view("Yxe").find(c);
    if (!quoted && letter != std::string_view::npos) c = std::string_view("yYu")[letter];
  }
  return MakeString(pattern);
}

Result<Value> ToDate(Invocation& call) {
  const Value& source = call.args[0];
  if (call.args.size() == 1 && source.field.IsNumber()) return Cast(source, {.kind = Kind::kDateTime});
  if (!source.field.IsText()) return Fail(Code::kInvalidArgument, "ToDate takes a chararray, or a long alone");
  if (call.args.size() == 1) return MakeValue(Kind::kDateTime, Call("pig.todate", {source.expr}));
  const auto is_zone = [&](std::string_view zone) { return Equal(*call.args[2].expr, *MakeString(zone)); };
  if (call.args.size() == 3 && !std::ranges::any_of(std::array{"UTC", "GMT", "+00:00"}, is_zone)) {
    return Fail(Code::kUnsupported, "a time zone other than UTC is not supported");
  }
  return MakeValue(Kind::kDateTime, Call("pig.todate", {source.expr, JavaPattern(call.args[1].expr)}));
}

Result<Value> TimeToString(Invocation& call) {
  const ExprPtr& time = call.args[0].expr;
  return MakeValue(Kind::kChars,
                   call.args.size() == 1 ? TextOf(time) : Call("date_format", {time, JavaPattern(call.args[1].expr)}));
}

Result<Value> Now(Invocation& call) {
  return MakeValue(Kind::kDateTime, mrexec::MakeCall("current_timestamp", {}, call.context.facts));
}

Result<Value> Millisecond(Invocation& call) {
  return MakeValue(Kind::kInt, Call("int", {Call("date_format", {call.args[0].expr, MakeString("SSS")})}));
}

// An ISO week belongs to the year of its Thursday.
Result<Value> WeekYear(Invocation& call) {
  const Result<ExprPtr> thursday = Call("date_add", {Call("floor_week", {call.args[0].expr}), MakeInt(3)});
  return MakeValue(Kind::kInt, Call("year", {thursday}));
}

template <int64_t Millis>
Result<Value> Between(Invocation& call) {
  const auto millis = [&](size_t i) { return Call("to_epoch_milli", {call.args[i].expr}); };
  return MakeValue(Kind::kLong, Call("div", {Call("-", {millis(0), millis(1)}), MakeBigInt(Millis)}));
}

Result<Value> YearsBetween(Invocation& call) {
  return MakeValue(Kind::kLong, Call("div", {Call("pig.months", {call.args[0].expr, call.args[1].expr}), MakeInt(12)}));
}

template <int Sign>
Result<Value> Shift(Invocation& call) {
  return MakeValue(Kind::kDateTime, Call("pig.plus", {call.args[0].expr, call.args[1].expr, MakeInt(Sign)}));
}

constexpr auto kScalarFunctions = std::to_array<Builtin>({
    Composed("CONCAT", "AA*", JoinTexts),
    {"ENDSWITH", "CC", "pig.endswith", Kind::kBoolean},
    Composed("EqualsIgnoreCase", "CC", SameLetters),
    {"INDEXOF", "CCi", "pig.indexof", Kind::kInt},
    {"LAST_INDEX_OF", "CC", "pig.lastindexof", Kind::kInt},
    Composed("LCFIRST", "C", ChangeFirst),
    {"LENGTH", "C", "length", Kind::kInt},
    {"LOWER", "C", "lower", Kind::kChars},
    {"LTRIM", "C", "ltrim", Kind::kChars},
    {"REGEX_EXTRACT", "CCI", "pig.extract", Kind::kChars},
    Composed("REGEX_EXTRACT_ALL", "CC", ExtractAll),
    Composed("REGEX_SEARCH", "CC", SearchAll),
    {"REPLACE", "CCC", "regexp_replace", Kind::kChars},
    {"Reverse", "C", "reverse", Kind::kChars},
    {"RTRIM", "C", "rtrim", Kind::kChars},
    {"SPRINTF", "Ca*", "printf", Kind::kChars},
    {"STARTSWITH", "CC", "pig.startswith", Kind::kBoolean},
    Composed("STRSPLIT", "Cci", SplitText),
    Composed("STRSPLITTOBAG", "Cci", SplitText),
    {"SUBSTRING", "CII", "pig.substring", Kind::kChars},
    Composed("TOKENIZE", "Cc", Words),
    {"TRIM", "C", "pig.trim", Kind::kChars},
    Composed("UCFIRST", "C", ChangeFirst),
    {"UniqueID", "", "uuid", Kind::kChars},
    {"UPPER", "C", "upper", Kind::kChars},
    {"XPath", "CC", "xpath_string", Kind::kChars},

    Composed("ABS", "N", Magnitude),
    {"ACOS", "D", "pig.acos", Kind::kDouble},
    {"ASIN", "D", "pig.asin", Kind::kDouble},
    {"ATAN", "D", "atan", Kind::kDouble},
    {"CBRT", "D", "cbrt", Kind::kDouble},
    {"CEIL", "D", "pig.ceil", Kind::kDouble},
    {"COS", "D", "cos", Kind::kDouble},
    {"COSH", "D", "pig.cosh", Kind::kDouble},
    {"EXP", "D", "exp", Kind::kDouble},
    {"FLOOR", "D", "pig.floor", Kind::kDouble},
    {"LOG", "D", "pig.log", Kind::kDouble},
    {"LOG10", "D", "pig.log10", Kind::kDouble},
    {"POW", "DD", "pow", Kind::kDouble},
    {"RANDOM", "", "rand", Kind::kDouble},
    Composed("ROUND", "N", RoundWhole),
    Composed("ROUND_TO", "NIi", RoundTo),
    {"SIN", "D", "sin", Kind::kDouble},
    {"SINH", "D", "pig.sinh", Kind::kDouble},
    {"SQRT", "D", "pig.sqrt", Kind::kDouble},
    {"TAN", "D", "tan", Kind::kDouble},
    {"TANH", "D", "pig.tanh", Kind::kDouble},

    Composed("AddDuration", "TC", Shift<1>),
    Composed("SubtractDuration", "TC", Shift<-1>),
    Composed("CurrentTime", "", Now),
    Composed("MilliSecondsBetween", "TT", Between<1>),
    Composed("SecondsBetween", "TT", Between<1000>),
    Composed("MinutesBetween", "TT", Between<60'000>),
    Composed("HoursBetween", "TT", Between<3'600'000>),
    Composed("DaysBetween", "TT", Between<86'400'000>),
    Composed("WeeksBetween", "TT", Between<604'800'000>),
    {"MonthsBetween", "TT", "pig.months", Kind::kLong},
    Composed("YearsBetween", "TT", YearsBetween),
    Composed("GetMilliSecond", "T", Millisecond),
    {"GetSecond", "T", "second", Kind::kInt},
    {"GetMinute", "T", "minute", Kind::kInt},
    {"GetHour", "T", "hour", Kind::kInt},
    {"GetDay", "T", "day", Kind::kInt},
    {"GetWeek", "T", "weekofyear", Kind::kInt},
    Composed("GetWeekYear", "T", WeekYear),
    {"GetMonth", "T", "month", Kind::kInt},
    {"GetYear", "T", "year", Kind::kInt},
    Composed("ToDate", "Acc", ToDate),
    {"ToMilliSeconds", "T", "to_epoch_milli", Kind::kLong},
    Composed("ToString", "Tc", TimeToString),
    {"ToUnixTime", "T", "unix_timestamp", Kind::kLong},
});

}  // namespace

std::span<const Builtin> ScalarFunctions() { return kScalarFunctions; }

}  // namespace skep::pig

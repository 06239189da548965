// Arithmetic, comparisons and conditions, by Pig's rules for types.

#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"

namespace skep::pig {
namespace {

Result<ExprPtr> CallOn(std::string_view function, std::vector<Value> args) {
  return mrexec::MakeCall(function, ExpressionsOf({.fields = std::move(args)}));
}

Result<Value> Arithmetic(std::string_view name, std::vector<Value> args) {
  for (const Value& arg : args) TRY(AsNumber(arg));
  const bool untyped = std::ranges::all_of(args, [](const Value& arg) { return arg.field.kind == Kind::kBytes; });
  TRY_ASSIGN(args[0], untyped ? AsNumber(args[0]) : args[0]);
  TRY_ASSIGN(const Field common, CommonField(args.front().field, args.back().field));
  for (Value& arg : args) {
    // Hive gives the result more places if an integer comes without any.
    const bool exact =
        common.kind == Kind::kBigDecimal && (arg.field.kind == Kind::kInt || arg.field.kind == Kind::kLong);
    TRY_ASSIGN(arg, exact ? arg : Cast(arg, common));
  }
  const bool whole = common.kind == Kind::kInt || common.kind == Kind::kLong || common.kind == Kind::kBigInteger;
  if (name == "%" && !whole) return Fail(Code::kInvalidArgument, "% needs int or long, not {}", NameOf(common.kind));
  if (name == "/" && common.kind == Kind::kBigInteger) {
    const ExprPtr& a = args[0].expr;
    const ExprPtr& b = args[1].expr;
    TRY_ASSIGN(args[0].expr, Call("-", {a, Call("%", {a, b})}));
  }
  const bool truncates = name == "/" && whole && common.kind != Kind::kBigInteger;
  TRY_ASSIGN(const ExprPtr result, CallOn(truncates ? "div" : name, std::move(args)));
  return MakeValue(common.kind, common.kind == Kind::kBigDecimal ? result : mrexec::MakeCast(result, TypeOf(common)));
}

// Unlike Hive's CASE, a condition that is NULL makes the result NULL.
Result<Value> Choice(std::span<const Value> args) {
  std::vector<Value> branches;
  for (size_t i = 1; i < args.size(); i += 2) branches.push_back(args[i]);
  branches.push_back(args.back());
  TRY(Unify(branches));
  Value result = branches.back();
  for (size_t i = branches.size() - 1; i-- > 0;) {
    TRY_ASSIGN(result.expr, Call("case", {AsCondition(args[2 * i]), mrexec::MakeBoolean(true), branches[i].expr,
                                          mrexec::MakeBoolean(false), result.expr}));
  }
  result.field.name.clear();
  return result;
}

Result<ExprPtr> Test(std::string_view name, std::vector<Value> args) {
  if (name == "isnull" || name == "isnotnull") return CallOn(name, std::move(args));
  if (name == "and" || name == "or" || name == "not" || name == "isnottrue") {
    for (Value& arg : args) {
      TRY_ASSIGN(arg.expr, AsCondition(arg));
    }
    return args.size() == 1 && name == "or" ? args[0].expr : CallOn(name, std::move(args));
  }
  if (name == "matches") {
    if (!args[0].field.IsText() || !args[1].field.IsText()) {
      return Fail(Code::kInvalidArgument, "matches needs chararray on both sides");
    }
    return Call("rlike", {args[0].expr, WholeMatch(args[1].expr)});
  }
  TRY(Unify(args));
  return CallOn(name, std::move(args));
}

}  // namespace

Result<ExprPtr> WholeMatch(const ExprPtr& pattern) {
  // The \E ends a \Q that the pattern left open.
  return Call("concat", {mrexec::MakeString("\\A(?:"), pattern, mrexec::MakeString("\\E)\\z")});
}

Result<ExprPtr> AsCondition(const Value& value) {
  if (value.field.kind != Kind::kBoolean && value.field.kind != Kind::kBytes) {
    return Fail(Code::kInvalidArgument, "a condition must be boolean, not {}", NameOf(value.field.kind));
  }
  return Cast(value, {.kind = Kind::kBoolean}).transform([](const Value& cast) { return cast.expr; });
}

Result<Value> AsNumber(const Value& value) {
  if (value.field.kind == Kind::kBytes) return Cast(value, {.kind = Kind::kDouble});
  if (value.field.IsNumber()) return value;
  return Fail(Code::kInvalidArgument, "expected a number, but {} is {}",
              value.field.name.empty() ? "this" : value.field.name, NameOf(value.field.kind));
}

Result<Value> ApplyOperator(std::string_view name, std::vector<Value> args) {
  if (name == "?") return Choice(args);
  if (name == "negative" || std::string_view("+-*/%").contains(name)) return Arithmetic(name, std::move(args));
  return MakeValue(Kind::kBoolean, Test(name, std::move(args)));
}

}  // namespace skep::pig

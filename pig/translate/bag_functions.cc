// The built-in functions of bags, tuples and maps.

#include <array>

#include "common/text.h"
#include "pig/translate/builtins.h"
#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"
#include "warehouse/types/arrays.h"

namespace skep::pig {
namespace {

Result<ExprPtr> FirstField(const Row& row) {
  return FieldAt(row, 0).transform([](const Value& value) { return value.expr; });
}

Result<Value> BagOf(std::vector<Field> fields, Result<ExprPtr> tuples) {
  TRY_ASSIGN(Value bag, MakeValue(Kind::kBag, std::move(tuples)));
  bag.field.fields = std::move(fields);
  return bag;
}

Result<Value> Count(Invocation& call) {
  return MakeValue(Kind::kLong, Bags(call.context.columns).Fold(call.args[0], "count", FirstField));
}

Result<Value> Summarize(Invocation& call) {
  const std::vector<Field>& fields = call.args[0].field.fields;
  if (fields.size() > 1) {
    return Fail(Code::kInvalidArgument, "{0} needs a bag of one field, as in {0}({1}.{2})", call.name,
                call.args[0].field.name, fields[0].name.empty() ? "$0" : fields[0].name);
  }
  const bool compares = call.name == "MIN" || call.name == "MAX";
  Kind kind = Kind::kDouble;
  const auto argument = [&](const Row& row) -> Result<ExprPtr> {
    TRY_ASSIGN(Value value, FieldAt(row, 0));
    const bool ordered = compares && (value.field.kind == Kind::kChars || value.field.kind == Kind::kDateTime);
    TRY_ASSIGN(value, ordered ? value : WithContext(AsNumber(value), call.name));
    kind = value.field.kind;
    return value.expr;
  };
  TRY_ASSIGN(const ExprPtr result, Bags(call.context.columns).Fold(call.args[0], ToLower(call.name), argument));
  if (compares || (call.name == "SUM" && kind == Kind::kBigInteger)) return MakeValue(kind, result);
  return FromColumn(result, "");
}

Result<Value> SizeOf(Invocation& call) {
  const Value& value = call.args[0];
  const auto measure = [&]() -> Result<ExprPtr> {
    if (value.field.kind == Kind::kBag) return Bags(call.context.columns).Size(value);
    if (value.field.IsText()) return Call(value.field.kind == Kind::kBytes ? "octet_length" : "length", {value.expr});
    const bool varies = value.field.kind == Kind::kMap || value.expr->type.kind() == TypeKind::kArray;
    const auto fixed = static_cast<int>(std::max<size_t>(value.field.fields.size(), 1));
    return NullWhere(value.expr, varies ? Call("size", {value.expr}) : mrexec::MakeInt(fixed));
  };
  return MakeValue(Kind::kLong, Call("bigint", {measure()}));
}

Result<Value> IsEmpty(Invocation& call) {
  const Kind kind = call.args[0].field.kind;
  if (kind != Kind::kBag && kind != Kind::kMap) {
    return Fail(Code::kInvalidArgument, "IsEmpty needs a bag or a map, not {}", NameOf(kind));
  }
  TRY_ASSIGN(const Value size, SizeOf(call));
  return MakeValue(Kind::kBoolean, Call("=", {size.expr, mrexec::MakeBigInt(0)}));
}

// Values that have no type in common are kept as their texts.
Result<void> UnifyOrPrint(std::vector<Value>& values, Kind fallback) {
  const auto alike = [&](const Value& value) {
    return value.expr->IsNull() || value.expr->type == values[0].expr->type || !value.field.IsSimple();
  };
  if (std::vector<Value> unified = values; std::ranges::all_of(values, alike) && Unify(unified)) {
    values = std::move(unified);
    return {};
  }
  for (Value& value : values) {
    TRY_ASSIGN(value, Cast(value, {.kind = fallback}));
  }
  return {};
}

Result<Value> ToBag(Invocation& call) {
  if (call.args.empty()) return Cast({.expr = mrexec::MakeString("{}")}, {.kind = Kind::kBag});
  for (Value& value : call.args) {
    value.field.name.clear();
    TRY_ASSIGN(value, value.field.kind == Kind::kTuple ? value : MakeTuple({.fields = {value}}));
  }
  const bool ragged = std::ranges::any_of(
      call.args, [&](const Value& tuple) { return tuple.field.fields.size() != call.args[0].field.fields.size(); });
  for (Value& value : call.args) {
    TRY_ASSIGN(value, ragged ? Cast(value, {.kind = Kind::kTuple}) : value);
  }
  TRY(UnifyOrPrint(call.args, Kind::kTuple));
  return BagOf(call.args[0].field.fields, mrexec::MakeCall("array", ExpressionsOf({.fields = call.args})));
}

Result<Value> ToMap(Invocation& call) {
  if (call.args.size() % 2 != 0) return Fail(Code::kInvalidArgument, "TOMAP takes a value after each key");
  std::vector<Value> values;
  for (size_t i = 1; i < call.args.size(); i += 2) values.push_back(call.args[i]);
  if (!values.empty()) TRY(UnifyOrPrint(values, Kind::kBytes));
  std::vector<ExprPtr> args;
  for (size_t i = 0; i < values.size(); ++i) {
    TRY_ASSIGN(args.emplace_back(), TextOf(call.args[2 * i].expr));
    args.push_back(values[i].expr);
  }
  TRY_ASSIGN(Value map, MakeValue(Kind::kMap, mrexec::MakeCall("map", std::move(args))));
  map.field.fields.push_back(values.empty() ? Field() : values[0].field);
  map.field.fields[0].name.clear();
  return map;
}

Result<Value> PartsOfMap(Invocation& call) {
  const Value& map = call.args[0];
  const bool keys = call.name == "KEYSET";
  Result<ExprPtr> parts = Call(keys ? "map_keys" : "map_values", {map.expr});
  TRY_ASSIGN(const ExprPtr elements, call.name == "VALUESET" ? Call("array_distinct", {parts}) : parts);
  const auto wrap = [](const ExprPtr& element) { return Call("struct", {element}); };
  return BagOf({keys ? Field{.kind = Kind::kChars} : map.field.fields[0]},
               NullWhere(map.expr, MapElements(elements, wrap)));
}

Result<Value> Top(Invocation& call) {
  if (!call.args[1].expr->IsLiteral() || call.args[1].expr->IsNull()) {
    return Fail(Code::kInvalidArgument, "the column of TOP must be a constant");
  }
  const int column = std::max(warehouse::Values<int32_t>(*call.args[1].expr->value)[0], 0);
  const auto order = [&](const Row& row) {
    return FieldAt(row, column).transform([](const Value& key) { return BagOrder{{key.expr}, "d"}; });
  };
  TRY_ASSIGN(const Value sorted, Bags(call.context.columns).Sort(call.args[2], order));
  return Bags(call.context.columns).Limit(sorted, call.args[0].expr);
}

Result<Value> Difference(Invocation& call) {
  TRY(Unify(call.args));
  const ExprPtr& a = call.args[0].expr;
  const ExprPtr& b = call.args[1].expr;
  const Result<ExprPtr> only_a = Call("array_except", {a, b});
  return BagOf(call.args[0].field.fields,
               call.name == "SUBTRACT" ? only_a : Call("array_union", {only_a, Call("array_except", {b, a})}));
}

// The texts of all the fields of all the tuples.
Result<ExprPtr> AllTexts(Invocation& call) {
  const auto texts = [](const Row& row) { return Untyped(row).transform([](const Row& made) { return made.all; }); };
  return Call("pig.chain", {Bags(call.context.columns).Each(call.args[0], texts)});
}

Result<Value> BagToTuple(Invocation& call) { return MakeValue(Kind::kTuple, AllTexts(call)); }

Result<Value> BagToString(Invocation& call) {
  const ExprPtr separator = call.args.size() > 1 ? call.args[1].expr : mrexec::MakeString("_");
  return MakeValue(Kind::kChars, Call("array_join", {AllTexts(call), separator, mrexec::MakeString("null")}));
}

constexpr auto kBagFunctions = std::to_array({
    Composed("AVG", "B", Summarize),
    Composed("BagToString", "Bc", BagToString),
    Composed("BagToTuple", "B", BagToTuple),
    Composed("COUNT", "B", Count),
    Composed("COUNT_STAR", "B", SizeOf),
    Composed("DIFF", "BB", Difference),
    Composed("IsEmpty", "A", IsEmpty),
    Composed("KEYSET", "M", PartsOfMap),
    Composed("MAX", "B", Summarize),
    Composed("MIN", "B", Summarize),
    Composed("SIZE", "A", SizeOf),
    Composed("SUBTRACT", "BB", Difference),
    Composed("SUM", "B", Summarize),
    Composed("TOBAG", "a*", ToBag),
    Composed("TOMAP", "a*", ToMap),
    Composed("TOP", "IIB", Top),
    Composed("VALUELIST", "M", PartsOfMap),
    Composed("VALUESET", "M", PartsOfMap),
});

}  // namespace

std::span<const Builtin> BagFunctions() { return kBagFunctions; }

}  // namespace skep::pig

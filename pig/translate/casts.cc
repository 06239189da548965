#include "pig/translate/casts.h"

#include <algorithm>

namespace skep::pig {
namespace {

Result<ExprPtr> ParseAs(const Result<ExprPtr>& text, const Field& type) {
  return Call("pig.parse", {text, mrexec::MakeNull(TypeOf(type))});
}

Result<ExprPtr> CastTuple(const ExprPtr& tuple, std::span<const Field> from, std::span<const Field> to) {
  if (!from.empty() && !to.empty() && from.size() != to.size()) {
    return Fail(Code::kInvalidArgument, "cannot cast ({}) to ({})", Describe(from), Describe(to));
  }
  TRY_ASSIGN(const Row row, Unpack(tuple, from));
  Row converted;
  for (const Field& field : to) {
    TRY_ASSIGN(const Value value, FieldAt(row, static_cast<int>(converted.fields.size())));
    TRY_ASSIGN(converted.fields.emplace_back(), Cast(value, field));
  }
  TRY_ASSIGN(const Value made, to.empty() ? Untyped(row).and_then(MakeTuple) : MakeTuple(converted));
  return NullWhere(tuple, made.expr);
}

Result<ExprPtr> Convert(const Value& value, const Field& to) {
  const Field& from = value.field;
  const ExprPtr& expr = value.expr;
  const Type type = TypeOf(to);
  if (expr->IsNull()) return mrexec::MakeNull(type);
  if (expr->type == type || (from.kind == to.kind && to.IsSimple())) return expr;
  if (to.IsText()) return TextOf(expr);
  if (from.IsText()) return ParseAs(expr, to);
  if (from.kind == Kind::kDateTime && to.IsNumber()) {
    TRY_ASSIGN(const ExprPtr millis, Call("to_epoch_milli", {expr}));
    return mrexec::MakeCast(millis, type);
  }
  if (from.IsNumber() && to.kind == Kind::kDateTime) return Call("timestamp", {Call("bigint", {expr})});
  if (from.IsSimple() && to.IsSimple() && (from.IsNumber() || to.IsNumber())) return mrexec::MakeCast(expr, type);
  if (from.kind != to.kind) {
    return Fail(Code::kInvalidArgument, "cannot cast {} to {}", NameOf(from.kind), NameOf(to.kind));
  }
  const auto cast_tuple = [&](const ExprPtr& tuple) { return CastTuple(tuple, from.fields, to.fields); };
  if (to.kind == Kind::kTuple) return cast_tuple(expr);
  if (to.kind == Kind::kBag) return MapElements(expr, cast_tuple);
  TRY_ASSIGN(const ExprPtr values, Call("map_values", {expr}));
  return Call("pig.withvalues", {expr, MapElements(values, [&](const ExprPtr& element) {
                                   return Convert({.field = from.fields[0], .expr = element}, to.fields[0]);
                                 })});
}

// `declared`, completed with what it leaves open.
Field Complete(Field declared, const Field& actual) {
  if (declared.name.empty()) declared.name = actual.name;
  if (declared.kind == Kind::kBytes || (declared.kind == actual.kind && declared.fields.empty())) {
    return {.kind = actual.kind, .name = declared.name, .fields = actual.fields, .tuple_name = actual.tuple_name};
  }
  if (declared.kind != actual.kind || declared.fields.size() != actual.fields.size()) return declared;
  for (size_t i = 0; i < actual.fields.size(); ++i) declared.fields[i] = Complete(declared.fields[i], actual.fields[i]);
  return declared;
}

Field FieldOf(const Type& type, std::string name) {
  Field field{.name = std::move(name)};
  if (type.IsString()) field.kind = Kind::kChars;
  if (type.IsInteger()) field.kind = type.kind() == TypeKind::kBigInt ? Kind::kLong : Kind::kInt;
  if (type.IsFloating()) field.kind = type.kind() == TypeKind::kFloat ? Kind::kFloat : Kind::kDouble;
  if (type.kind() == TypeKind::kBoolean) field.kind = Kind::kBoolean;
  if (type.kind() == TypeKind::kDecimal) field.kind = Kind::kBigDecimal;
  if (type.kind() == TypeKind::kDate || type.kind() == TypeKind::kTimestamp) field.kind = Kind::kDateTime;
  return field;
}

Result<Value> FromStruct(const ExprPtr& column) {
  Row row;
  for (const warehouse::Column& part : column->type.fields()) {
    TRY_ASSIGN(const ExprPtr value, mrexec::MakeField(column, part.name));
    TRY_ASSIGN(row.fields.emplace_back(), FromColumn(value, part.name));
  }
  TRY_ASSIGN(Value tuple, MakeTuple(row));
  TRY_ASSIGN(tuple.expr, NullWhere(column, tuple.expr));
  return tuple;
}

Result<Value> FromArray(const ExprPtr& column) {
  Value bag{.field = {.kind = Kind::kBag, .tuple_name = "innertuple"}};
  TRY_ASSIGN(bag.expr, MapElements(column, [&](const ExprPtr& element) -> Result<ExprPtr> {
               TRY_ASSIGN(Value value, FromColumn(element, "innerfield"));
               TRY_ASSIGN(value, value.field.kind == Kind::kTuple ? value : MakeTuple({.fields = {value}}));
               bag.field.fields = value.field.fields;
               return value.expr;
             }));
  return bag;
}

Result<Value> FromMap(const ExprPtr& column) {
  Value map{.field = {.kind = Kind::kMap}};
  TRY_ASSIGN(const ExprPtr keyed, mrexec::MakeCast(column, Type::Map(Type(TypeKind::kString), column->type.value())));
  TRY_ASSIGN(const ExprPtr values, Call("map_values", {column}));
  TRY_ASSIGN(const ExprPtr converted, MapElements(values, [&](const ExprPtr& element) -> Result<ExprPtr> {
               TRY_ASSIGN(const Value value, FromColumn(element, ""));
               map.field.fields = {value.field};
               return value.expr;
             }));
  TRY_ASSIGN(map.expr, converted == values ? keyed : Call("pig.withvalues", {keyed, converted}));
  return map;
}

}  // namespace

Result<ExprPtr> TextOf(const ExprPtr& value) {
  return value->type.kind() == TypeKind::kString ? value : Call("pig.text", {value});
}

Result<ExprPtr> LineOf(const Row& row, std::string_view separator) {
  TRY_ASSIGN(const Value tuple, MakeTuple(row));
  return Call("pig.line", {tuple.expr, mrexec::MakeString(separator)});
}

Result<Value> Cast(const Value& value, const Field& type) {
  Value cast{.field = type};
  cast.field.name = value.field.name;
  TRY_ASSIGN(cast.expr, Convert(value, type));
  return cast;
}

Result<Value> Declare(Value value, const Field& declared) {
  const Field complete = Complete(declared, value.field);
  TRY_ASSIGN(value, declared.kind == Kind::kBytes ? value : Cast(value, complete));
  value.field.name = complete.name;
  return value;
}

Result<Row> Declare(const Row& row, std::span<const Field> schema) {
  if (schema.empty()) return row;
  if (!row.all && row.fields.size() != schema.size()) {
    return Fail(Code::kInvalidArgument, "AS gives {} field(s), but there are {}: {}", schema.size(), row.fields.size(),
                Describe(SchemaOf(row)));
  }
  Row declared;
  for (const Field& field : schema) {
    TRY_ASSIGN(Value value, FieldAt(row, static_cast<int>(declared.fields.size())));
    TRY_ASSIGN(declared.fields.emplace_back(), Declare(std::move(value), field));
  }
  return declared;
}

Result<Field> CommonField(const Field& a, const Field& b) {
  const bool same = a.kind == b.kind;
  const bool takes_b = a.kind == Kind::kBytes || (a.IsNumber() && b.IsNumber() && a.kind < b.kind) ||
                       (same && !a.IsSimple() && a.fields.empty());
  Field common = takes_b ? b : a;
  common.name = a.name;
  if (takes_b || b.kind == Kind::kBytes || (a.IsNumber() && b.IsNumber()) || (same && b.fields.empty())) return common;
  if (!same)
    return Fail(Code::kInvalidArgument, "{} and {} do not go together; cast one", NameOf(a.kind), NameOf(b.kind));
  if (a.fields.size() != b.fields.size()) {
    return Fail(Code::kInvalidArgument, "({}) and ({}) differ in width", Describe(a.fields), Describe(b.fields));
  }
  for (size_t i = 0; i < a.fields.size(); ++i) {
    TRY_ASSIGN(common.fields[i], CommonField(a.fields[i], b.fields[i]));
  }
  return common;
}

Result<void> Unify(std::span<Value> values) {
  Field common = values.front().field;
  for (const Value& value : values) {
    TRY_ASSIGN(common, CommonField(common, value.field));
  }
  // Decimals may still differ in their digits.
  Type type;
  for (Value& value : values) {
    TRY_ASSIGN(value, Cast(value, common));
    TRY_ASSIGN(type, mrexec::CommonType(type, value.expr->type));
  }
  for (Value& value : values) {
    TRY_ASSIGN(value.expr, mrexec::MakeCast(value.expr, type));
  }
  return {};
}

Result<Value> FromColumn(const ExprPtr& column, std::string name) {
  const Type& type = column->type;
  Value value{.field = FieldOf(type, ""), .expr = column};
  if (type.kind() == TypeKind::kStruct) {
    TRY_ASSIGN(value, FromStruct(column));
  } else if (type.kind() == TypeKind::kArray) {
    TRY_ASSIGN(value, FromArray(column));
  } else if (type.kind() == TypeKind::kMap) {
    TRY_ASSIGN(value, FromMap(column));
  } else if (type.kind() != TypeKind::kDecimal) {
    TRY_ASSIGN(value.expr, mrexec::MakeCast(column, TypeOf(value.field)));
  }
  value.field.name = std::move(name);
  return value;
}

Result<ExprPtr> ToColumn(const ExprPtr& value, const Type& type) {
  if (value->type.kind() != type.kind() || type.IsPrimitive()) return value;
  if (type.kind() == TypeKind::kMap) {
    TRY_ASSIGN(const ExprPtr values, Call("map_values", {value}));
    const auto convert = [&](const ExprPtr& element) { return ToColumn(element, type.value()); };
    return Call("pig.withvalues", {value, MapElements(values, convert)});
  }
  if (type.kind() == TypeKind::kArray) {
    return MapElements(value, [&](const ExprPtr& tuple) -> Result<ExprPtr> {
      const bool wraps = tuple->type.kind() == TypeKind::kStruct && tuple->type.fields().size() == 1 &&
                         type.element().kind() != TypeKind::kStruct;
      TRY_ASSIGN(const ExprPtr element, wraps ? mrexec::MakeField(tuple, tuple->type.fields()[0].name) : tuple);
      return ToColumn(element, type.element());
    });
  }
  if (value->type.fields().size() != type.fields().size()) return value;
  std::vector<ExprPtr> parts;
  for (const auto& [own, wanted] : std::views::zip(value->type.fields(), type.fields())) {
    TRY_ASSIGN(const ExprPtr part, mrexec::MakeField(value, own.name));
    TRY_ASSIGN(parts.emplace_back(), ToColumn(part, wanted.type));
  }
  return NullWhere(value, mrexec::MakeCall("struct", std::move(parts)));
}

}  // namespace skep::pig

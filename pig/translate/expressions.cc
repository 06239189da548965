#include "pig/translate/expressions.h"

#include "hiveql/parser/suggestion.h"
#include "pig/translate/casts.h"

namespace skep::pig {
namespace {

using Form = ast::Expr::Form;

// A range may stand for this many fields of a row whose schema is unknown.
constexpr int kMaxRangeWidth = 10'000;

std::unexpected<Error> NoSuchField(const Row& row, const ast::Expr& name) {
  if (row.all) {
    return FailAt(name.position, Code::kNotFound, "there is no field {}: the schema is unknown, so use $0, $1... or AS",
                  name.text);
  }
  std::vector<std::string> names;
  names.reserve(row.fields.size());
  for (const Value& value : row.fields) names.push_back(value.field.name);
  return FailAt(name.position, Code::kNotFound, "there is no field {} in ({}){}", name.text, Describe(SchemaOf(row)),
                hiveql::DidYouMean(name.text, names));
}

Result<int> PositionIn(const Row& row, const ast::Expr& column) {
  if (column.form == Form::kPosition) return column.index;
  TRY_ASSIGN(const int index, At(column.position, FindField(row, column.text)));
  if (index < 0) return NoSuchField(row, column);
  return index;
}

Result<Row> Choose(const Row& row, std::span<const ast::Expr> columns) {
  Row chosen;
  for (const ast::Expr& column : columns) {
    TRY_ASSIGN(const int index, PositionIn(row, column));
    TRY_ASSIGN(chosen.fields.emplace_back(), At(column.position, FieldAt(row, index)));
  }
  return chosen;
}

Result<std::optional<Value>> FindName(const Scope& innermost, std::string_view name) {
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    if (const auto alias = scope->aliases.find(name); alias != scope->aliases.end()) return alias->second;
    TRY_ASSIGN(const int index, FindField(scope->row, name));
    if (index >= 0) return scope->row.fields[index];
  }
  return std::nullopt;
}

Result<Row> Slice(const Row& row, const ast::Expr& range) {
  const ast::Expr& from = range.args[0];
  const ast::Expr& to = range.args[1];
  TRY_ASSIGN(const int first, from.form == Form::kNull ? 0 : PositionIn(row, from));
  if (to.form == Form::kNull && row.all) {
    Row rest{.fields = row.fields | std::views::drop(first) | std::ranges::to<std::vector>(), .all = row.all};
    if (first == 0) return rest;
    const ExprPtr start = mrexec::MakeInt(first);
    TRY_ASSIGN(rest.all, Call("array_slice", {row.all, start, Call("-", {Call("size", {row.all}), start})}));
    return rest;
  }
  TRY_ASSIGN(const int last, to.form == Form::kNull ? static_cast<int>(row.fields.size()) - 1 : PositionIn(row, to));
  if (first > last || last - first >= kMaxRangeWidth) {
    return FailAt(range.position, Code::kInvalidArgument, "a range must run forwards, over 1 to {} fields",
                  kMaxRangeWidth);
  }
  Row slice;
  for (int index = first; index <= last; ++index) {
    TRY_ASSIGN(slice.fields.emplace_back(), At(range.position, FieldAt(row, index)));
  }
  return slice;
}

Result<Value> Constant(const ast::Expr& literal) {
  Type type = TypeOf(literal.type);
  if (literal.type.kind == Kind::kBigDecimal && !literal.text.contains('e')) {
    const size_t point = std::min(literal.text.find('.'), literal.text.size() - 1);
    type = Type::Decimal(static_cast<int>(literal.text.size()), static_cast<int>(literal.text.size() - 1 - point));
  }
  return MakeValue(literal.type.kind, mrexec::ParseLiteral(literal.text, type));
}

Result<Value> LookUpKey(const Value& value, std::string_view key) {
  if (value.field.kind != Kind::kMap && value.field.kind != Kind::kBytes) {
    return Fail(Code::kInvalidArgument, "# needs a map, not {}", NameOf(value.field.kind));
  }
  TRY_ASSIGN(const Value map, Declare(value, {.kind = Kind::kMap, .fields = {Field()}}));
  TRY_ASSIGN(ExprPtr found, Call("index", {map.expr, mrexec::MakeString(key)}));
  return Value{.field = map.field.fields[0], .expr = std::move(found)};
}

}  // namespace

Result<Value> Expressions::Bind(const ast::Expr& expr, const Scope& scope) {
  return Locate(expr.position, BindHere(expr, scope));
}

Result<Value> Expressions::BindHere(const ast::Expr& expr, const Scope& scope) {
  switch (expr.form) {
    case Form::kNull:
      return MakeValue(Kind::kBytes, mrexec::MakeNull(Type(TypeKind::kString)));
    case Form::kLiteral:
      return Constant(expr);
    case Form::kName: {
      TRY_ASSIGN(std::optional<Value> value, FindName(scope, expr.text));
      if (value) return *std::move(value);
      if (!step_.relation.scalars.contains(expr.text)) return NoSuchField(scope.row, expr);
      return Fail(Code::kInvalidArgument, "{0} is a relation, not a field; if it has one row, write {0}.field",
                  expr.text);
    }
    case Form::kPosition:
      return FieldAt(scope.row, expr.index);
    case Form::kRange:
      return BindFields(expr, scope).and_then(MakeTuple);
    case Form::kProject:
      return Project(expr, scope);
    case Form::kLookup:
      return Bind(expr.args[0], scope).and_then([&](const Value& map) { return LookUpKey(map, expr.text); });
    case Form::kCast:
      return Bind(expr.args[0], scope).and_then([&](const Value& value) { return Cast(value, expr.type); });
    case Form::kCall:
      return Invoke(expr, scope);
    case Form::kOperator:
      break;
  }
  std::vector<Value> args;
  for (const ast::Expr& arg : expr.args) {
    TRY_ASSIGN(args.emplace_back(), Bind(arg, scope));
  }
  return ApplyOperator(expr.text, std::move(args));
}

Result<Value> Expressions::Invoke(const ast::Expr& call, const Scope& scope) {
  TRY_ASSIGN(Row args, BindFields(call.args, scope));
  const Definitions& definitions = *step_.relation.definitions;
  return CallFunction(definitions.Resolve({.name = call.text, .position = call.position}), std::move(args), definitions,
                      step_.translator.context());
}

Result<Value> Expressions::Project(const ast::Expr& expr, const Scope& scope) {
  const ast::Expr& holder = expr.args[0];
  const auto choose = [&](const Row& row) { return Choose(row, std::span(expr.args).subspan(1)); };
  const auto one_or_tuple = [](const Row& row) { return row.fields.size() == 1 ? row.fields[0] : MakeTuple(row); };
  if (holder.form == Form::kName && step_.relation.scalars.contains(holder.text)) {
    TRY_ASSIGN(const std::optional<Value> field, FindName(scope, holder.text));
    if (!field) return Scalar(holder.text).and_then(choose).and_then(one_or_tuple);
  }
  TRY_ASSIGN(Value value, Bind(holder, scope));
  if (value.field.kind == Kind::kBag) return Bags(step_.translator.columns()).Generate(value, choose);
  if (value.field.kind == Kind::kBytes) {
    TRY_ASSIGN(value, Cast(value, {.kind = Kind::kTuple}));
  }
  if (value.field.kind == Kind::kTuple) return Unpack(value).and_then(choose).and_then(one_or_tuple);
  return Fail(Code::kInvalidArgument, "a dot needs a tuple or a bag, not {}", NameOf(value.field.kind));
}

Result<Row> Expressions::Scalar(const std::string& alias) {
  if (const auto known = scalars_.find(alias); known != scalars_.end()) return known->second;
  step_.translator.scalars_read().insert(alias);
  ColumnSet& columns = step_.translator.columns();
  TRY_ASSIGN(Rows rows, step_.translator.Translate(*step_.relation.scalars.at(alias)));
  logical::Aggregate only;
  std::vector<ExprPtr> values = ExpressionsOf(rows.row);
  for (ExprPtr& value : values) {
    TRY_ASSIGN(value, hiveql::AddAggregate(only, columns, "any_value", {value}));
  }
  const std::string complaint =
      Format("line {}: {} is read as a scalar, but has more than one row; after a JOIN, write {}::field",
             step_.relation.position.line, alias, alias);
  const Result<ExprPtr> count = hiveql::AddAggregate(only, columns, "count", {});
  TRY_ASSIGN(const ExprPtr check,
             Call("pig.require", {Call("<=", {count, mrexec::MakeInt(1)}), mrexec::MakeString(complaint)}));
  logical::NodePtr one = logical::AddFilter(logical::MakeNode(std::move(only), std::move(rows.node)), {check});
  input_.node = logical::MakeJoin(ast::JoinKind::kInner, {}, std::move(input_.node), std::move(one));
  if (input_.sorted) input_.node = logical::MakeNode(logical::Sort{.keys = input_.order}, std::move(input_.node));
  return scalars_[alias] = WithExpressions(rows.row, values);
}

Result<Row> Expressions::BindFields(const ast::Expr& expr, const Scope& scope) {
  if (expr.form == Form::kRange) return Slice(scope.row, expr);
  TRY_ASSIGN(Value value, Bind(expr, scope));
  return Row{.fields = {std::move(value)}};
}

Result<Row> Expressions::BindFields(std::span<const ast::Expr> exprs, const Scope& scope) {
  std::vector<Row> pieces;
  for (const ast::Expr& expr : exprs) {
    TRY_ASSIGN(pieces.emplace_back(), BindFields(expr, scope));
  }
  return Concatenate(std::move(pieces));
}

Result<ExprPtr> Expressions::BindCondition(const ast::Expr& expr, const Scope& scope) {
  TRY_ASSIGN(const Value value, Bind(expr, scope));
  return At(expr.position, AsCondition(value));
}

Result<BagOrder> Expressions::BindOrder(std::span<const ast::SortKey> keys, const Scope& scope) {
  BagOrder order;
  for (const ast::SortKey& key : keys) {
    TRY_ASSIGN(const Row row, BindFields(key.value, scope));
    order.keys.append_range(row.all ? std::vector{row.all} : ExpressionsOf(row));
    order.directions.resize(order.keys.size(), key.descending ? 'd' : 'a');
  }
  return order;
}

}  // namespace skep::pig

// The operators that keep, drop, sort or number the rows of one relation.

#include <set>

#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"
#include "warehouse/types/arrays.h"

namespace skep::pig {
namespace {

Rows Where(Rows rows, const ExprPtr& condition) {
  rows.node = logical::AddFilter(std::move(rows.node), mrexec::Conjuncts(condition));
  return rows;
}

// Sees no field, only constants and scalars.
Result<ExprPtr> BindAmount(const ast::Expr& amount, Kind kind, Step& step) {
  TRY_ASSIGN(const Value value, Expressions(step, step.inputs[0]).Bind(amount, {Row()}));
  TRY(At(amount.position, AsNumber(value)));
  TRY_ASSIGN(const Value cast, Cast(value, {.kind = kind}));
  return cast.expr;
}

Result<void> SetOrder(std::span<const ast::SortKey> keys, Step& step) {
  Rows& rows = step.inputs[0];
  rows.sorted = false;
  TRY_ASSIGN(const BagOrder order, Expressions(step, rows).BindOrder(keys, {rows.row}));
  logical::Compute compute;
  rows.order.clear();
  for (const auto& [key, direction] : std::views::zip(order.keys, order.directions)) {
    rows.order.push_back({.column = logical::Define(compute, step.translator.columns(), key),
                          .descending = direction == 'd',
                          .nulls_first = direction == 'a'});
  }
  rows.node = logical::AddCompute(std::move(rows.node), std::move(compute));
  rows.sorted = true;
  return {};
}

// Numbers the rows in their order.
Result<ExprPtr> AddNumbers(Rows& rows, std::string function, ColumnSet& columns) {
  const ColumnId column = columns.Add(function, Type(TypeKind::kInt));
  logical::Window window{.order_by = rows.order};
  window.calls.push_back({.column = column, .function = std::move(function), .frame = {.by_value = true, .end = 0}});
  rows.node = logical::MakeNode(std::move(window), std::move(rows.node));
  return Call("bigint", {columns.Reference(column)});
}

}  // namespace

Result<Rows> Apply(const ast::Copy& /*copy*/, Step& step) { return std::move(step.inputs[0]); }

Result<Rows> Apply(const ast::Filter& filter, Step& step) {
  Rows& rows = step.inputs[0];
  TRY_ASSIGN(const ExprPtr condition, Expressions(step, rows).BindCondition(filter.condition, {rows.row}));
  return Where(std::move(rows), condition);
}

Result<Rows> Apply(const ast::Assert& assertion, Step& step) {
  Rows& rows = step.inputs[0];
  const Result<ExprPtr> holds = Expressions(step, rows).BindCondition(assertion.condition, {rows.row});
  const std::string message = Format("line {}: assertion violated{}{}", step.relation.position.line,
                                     assertion.message.empty() ? "" : ": ", assertion.message);
  TRY_ASSIGN(const ExprPtr check, Call("pig.require", {Call("istrue", {holds}), mrexec::MakeString(message)}));
  return Where(std::move(rows), check);
}

Result<Rows> Apply(const ast::Sample& sample, Step& step) {
  TRY_ASSIGN(const ExprPtr chosen, Call("<", {Call("rand", {}), BindAmount(sample.share, Kind::kDouble, step)}));
  return Where(std::move(step.inputs[0]), chosen);
}

Result<Rows> Apply(const ast::Limit& limit, Step& step) {
  TRY_ASSIGN(const ExprPtr count, BindAmount(limit.count, Kind::kLong, step));
  Rows& rows = step.inputs[0];
  if (!count->IsLiteral()) {
    TRY_ASSIGN(const ExprPtr early, Call("<=", {AddNumbers(rows, "row_number", step.translator.columns()), count}));
    return Where(std::move(rows), early);
  }
  const int64_t most = count->IsNull() ? -1 : warehouse::Values<int64_t>(*count->value)[0];
  if (most < 0) return FailAt(limit.count.position, Code::kInvalidArgument, "LIMIT needs a count of 0 or more");
  rows.node = logical::MakeNode(logical::Limit{.count = static_cast<uint64_t>(most)}, std::move(rows.node));
  return std::move(rows);
}

Result<Rows> Apply(const ast::Distinct& /*distinct*/, Step& step) {
  Rows& input = step.inputs[0];
  if (input.row.all) input.row.fields.clear();
  const auto keys = std::ranges::to<std::set>(ColumnsOf(input.row));
  return Rows{.node = logical::MakeNode(logical::Aggregate{.keys = {keys.begin(), keys.end()}}, std::move(input.node)),
              .row = WithExpressions(input.row, ExpressionsOf(input.row))};
}

Result<Rows> Apply(const ast::Order& order, Step& step) {
  TRY(SetOrder(order.keys, step));
  Rows& rows = step.inputs[0];
  rows.node = logical::MakeNode(logical::Sort{.keys = rows.order}, std::move(rows.node));
  return std::move(rows);
}

Result<Rows> Apply(const ast::Rank& rank, Step& step) {
  Rows& rows = step.inputs[0];
  std::string function = "row_number";
  if (!rank.keys.empty()) {
    TRY(SetOrder(rank.keys, step));
    function = rank.dense ? "dense_rank" : "rank";
  }
  TRY_ASSIGN(Value number, MakeValue(Kind::kLong, AddNumbers(rows, function, step.translator.columns())));
  number.field.name = "rank_" + step.relation.inputs[0]->alias;
  TRY_ASSIGN(rows.row, Concatenate({Row{.fields = {number}}, rows.row}));
  Pin(rows.row, rows.node, step.translator.columns());
  return std::move(rows);
}

}  // namespace skep::pig

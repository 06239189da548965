#include <unordered_set>
#include <utility>

#include "hiveql/binder/binder.h"
#include "hiveql/binder/expression_binder.h"
#include "hiveql/binder/ordering.h"
#include "hiveql/binder/user_code.h"

namespace skep::hiveql {
namespace {

// Each column takes the type that holds all its values.
Result<Relation> BindValues(BindContext& context, const ast::Values& values, const Position& position) {
  const Scope nothing;
  ExpressionBinder binder(context, nothing, {.name = "VALUES"});
  logical::Values bound;
  bound.rows.resize(values.rows.size());
  std::vector<Field> fields;
  for (size_t i = 0; i < values.rows.front().size(); ++i) {
    warehouse::Type type;
    for (size_t row = 0; row < values.rows.size(); ++row) {
      const ast::Expr& cell = values.rows[row][i];
      TRY_ASSIGN(bound.rows[row].emplace_back(), context.Within(nullptr, [&] { return binder.Bind(cell); }));
      TRY_ASSIGN(type, At(StartOf(cell), mrexec::CommonType(type, bound.rows[row].back()->type)));
    }
    for (std::vector<ExprPtr>& cells : bound.rows) {
      TRY_ASSIGN(cells.back(), At(position, mrexec::MakeCast(cells.back(), type)));
    }
    const std::string name = Format("col{}", i + 1);
    bound.columns.push_back(context.columns.Add(name, type));
    fields.push_back({.table = "", .name = name, .column = bound.columns.back(), .position = position});
  }
  return Relation{.node = logical::MakeNode(std::move(bound)), .fields = std::move(fields)};
}

Result<Relation> BindBody(BindContext& context, const ast::Query& query, const CommonTables* with) {
  if (const auto* chain = std::get_if<ast::SetChain>(&query.body)) return BindSetChain(context, *chain, with);
  if (const auto* foreign = std::get_if<ast::Foreign>(&query.body)) return foreign->bind(context);
  if (const auto* values = std::get_if<ast::Values>(&query.body)) return BindValues(context, *values, query.position);
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    static const ast::Query kUnordered;
    TRY_ASSIGN(Relation input, BindSelect(context, kUnordered, *select, with));
    return BindTransform(context, *select->transform, std::move(input));
  }
  return BindQuery(context, *std::get<ast::QueryPtr>(query.body), with);
}

Result<Relation> BindOrderedBody(BindContext& context, const ast::Query& query, const CommonTables* with) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select != nullptr && !select->transform) return BindSelect(context, query, *select, with);
  TRY_ASSIGN(Relation relation, BindBody(context, query, with));
  const Scope scope = Scope::Of("", relation.fields);
  ExpressionBinder binder(context, scope, {.name = "the ORDER BY of a UNION, a TRANSFORM or a query in parentheses"});
  TRY_ASSIGN(Ordering ordering,
             Ordering::Bind(context, query, relation.fields, [&](const ast::Expr& key) { return binder.Bind(key); }));
  relation.node = std::move(ordering).Apply(std::move(relation.node));
  return relation;
}

}  // namespace

Result<Relation> BindQuery(BindContext& context, const ast::Query& query, const CommonTables* with) {
  std::unordered_set<std::string_view> names;
  for (const ast::CommonTable& table : query.with) {
    if (!names.insert(table.name.text).second) {
      return FailAt(table.name.position, Code::kInvalidArgument, "WITH defines {} twice", table.name.text);
    }
  }
  const CommonTables inner{.tables = query.with, .outer = with, .outer_query = context.outer_query};
  ++context.queries;
  TRY_ASSIGN(Relation relation,
             context.Nested(query.position, [&] { return BindOrderedBody(context, query, &inner); }));
  if (query.limit) {
    const logical::Limit limit{.count = static_cast<uint64_t>(*query.limit),
                               .offset = static_cast<uint64_t>(query.offset)};
    relation.node = logical::MakeNode(limit, std::move(relation.node));
  }
  return relation;
}

}  // namespace skep::hiveql

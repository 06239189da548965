#include <algorithm>
#include <unordered_set>
#include <utility>

#include "hiveql/binder/binder.h"
#include "hiveql/binder/expression_binder.h"

namespace skep::hiveql {
namespace {

using ast::JoinKind;

// JOIN ... USING: an equality for each name, and the one column that then stands for both sides.
struct Using {
  std::vector<ExprPtr> conditions;
  std::vector<Field> merged;
  logical::Compute coalesced;
};

Result<Using> BindUsing(BindContext& context, const ast::Join& join, const Scope& left, const Scope& right) {
  Using result;
  std::unordered_set<std::string_view> seen;
  for (const auto& [name, position] : join.using_columns) {
    if (!seen.insert(name).second) return FailAt(position, Code::kInvalidArgument, "USING names {} twice", name);
    TRY_ASSIGN(const Field* left_field, left.Get("", name, position));
    TRY_ASSIGN(const Field* right_field, right.Get("", name, position));
    const std::vector<ExprPtr> sides = {context.columns.Reference(left_field->column),
                                        context.columns.Reference(right_field->column)};
    TRY_ASSIGN(ExprPtr equal, At(position, mrexec::MakeCall("=", sides)));
    result.conditions.push_back(std::move(equal));
    ExprPtr value = join.kind == JoinKind::kRight ? sides.back() : sides.front();
    if (join.kind == JoinKind::kFull) {
      TRY_ASSIGN(value, At(position, mrexec::MakeCall("coalesce", sides)));
    }
    const ColumnId column = logical::Define(result.coalesced, context.columns, value, name);
    result.merged.push_back({.table = "", .name = name, .column = column, .position = position});
  }
  return result;
}

// An outer or semi join has no place for a subquery but below it, on the side whose columns that uses.
Result<logical::NodePtr> JoinOn(BindContext& context, JoinKind kind, std::vector<ExprPtr> conditions,
                                Subqueries subqueries, logical::NodePtr left, logical::NodePtr right) {
  if (kind == JoinKind::kInner && !subqueries.empty()) {
    return std::move(subqueries)
        .Filter(context, logical::MakeJoin(kind, {}, std::move(left), std::move(right)), std::move(conditions));
  }
  TRY(std::move(subqueries).ApplyToSides(context, left, right));
  return logical::MakeJoin(kind, std::move(conditions), std::move(left), std::move(right));
}

Result<Source> Join(BindContext& context, const ast::Join& join, const CommonTables* with, Source left, Source right) {
  TRY_ASSIGN(Using shared, BindUsing(context, join, left.scope, right.scope));
  // The right side of a semi or anti join is visible only in ON.
  const bool semi = ast::OnlyTests(join.kind);
  Scope both = semi ? left.scope : std::exchange(left.scope, {});
  TRY(both.Append(std::move(right.scope), join.right->position));
  Subqueries subqueries(with);
  if (join.on) {
    TRY_ASSIGN(shared.conditions,
               ExpressionBinder(context, both, {.name = "ON", .subqueries = &subqueries}).BindCondition(*join.on));
  }
  TRY_ASSIGN(logical::NodePtr node, JoinOn(context, join.kind, std::move(shared.conditions), std::move(subqueries),
                                           std::move(left.node), std::move(right.node)));
  if (semi) return Source{.node = std::move(node), .scope = std::move(left.scope)};
  if (!shared.merged.empty()) both.Merge(shared.merged);
  return Source{.node = logical::AddCompute(std::move(node), std::move(shared.coalesced)), .scope = std::move(both)};
}

Result<Source> AddLateralView(BindContext& context, const ast::From& from, const ast::LateralView& view, Source input) {
  TRY_ASSIGN(logical::Generate generate,
             ExpressionBinder(context, input.scope, {.name = "LATERAL VIEW"}).BindTableCall(view.call, view.columns));
  generate.outer = view.outer;
  std::vector<Field> fields;
  fields.reserve(generate.columns.size());
  for (const ColumnId column : generate.columns) {
    fields.push_back({.table = "", .name = context.columns.name(column), .column = column, .position = from.position});
  }
  TRY(input.scope.Append(Scope::Of(from.alias, fields), from.position));
  input.node = logical::MakeNode(std::move(generate), std::move(input.node));
  return input;
}

Result<Source> BindSource(BindContext& context, const ast::From& from, const CommonTables* with) {
  if (const auto* table = std::get_if<ast::TableSource>(&from.source)) return BindTable(context, from, *table, with);
  if (const auto* join = std::get_if<ast::Join>(&from.source)) {
    ++context.joins;
    TRY_ASSIGN(Source left, BindFrom(context, *join->left, with));
    TRY_ASSIGN(Source right, BindFrom(context, *join->right, with));
    return Join(context, *join, with, std::move(left), std::move(right));
  }
  if (const auto* view = std::get_if<ast::LateralView>(&from.source)) {
    TRY_ASSIGN(Source input, BindFrom(context, *view->input, with));
    return AddLateralView(context, from, *view, std::move(input));
  }
  TRY_ASSIGN(Relation subquery, BindQuery(context, *std::get<ast::QueryPtr>(from.source), with));
  TRY(RenameFields(subquery, {.text = from.alias, .position = from.position}, from.columns));
  return Source{.node = std::move(subquery.node), .scope = Scope::Of(from.alias, subquery.fields)};
}

// The FROM of a multi-insert's branch, and then what lies under each of its lateral views, which may be its own.
std::vector<const ast::From*> SourcesOf(const ast::Query& branch) {
  if (const auto* chain = std::get_if<ast::SetChain>(&branch.body)) return SourcesOf(*chain->first);
  const auto* select = std::get_if<ast::Select>(&branch.body);
  std::vector<const ast::From*> sources;
  for (const ast::From* from = select == nullptr ? nullptr : select->from.get(); from != nullptr;) {
    sources.push_back(from);
    const auto* view = std::get_if<ast::LateralView>(&from->source);
    from = view == nullptr ? nullptr : view->input.get();
  }
  return sources;
}

}  // namespace

Result<void> RenameFields(Relation& relation, const ast::Name& table, std::span<const ast::Name> names) {
  if (!names.empty() && names.size() != relation.fields.size()) {
    return FailAt(table.position, Code::kInvalidArgument, "{} names {} column(s) but its query has {}", table.text,
                  names.size(), relation.fields.size());
  }
  for (size_t i = 0; i < names.size(); ++i) relation.fields[i].name = names[i].text;
  return {};
}

Result<Source> BindFrom(BindContext& context, const ast::From& from, const CommonTables* with) {
  if (&from == context.shared_from) {
    return Source{.node = logical::MakeNode(logical::SharedRows{}), .scope = context.shared_scope};
  }
  return context.Nested(from.position, [&] { return BindSource(context, from, with); });
}

Result<logical::NodePtr> BindSharedFrom(BindContext& context, const ast::Query& first, const ast::Query& second) {
  if (const auto* foreign = std::get_if<ast::Foreign>(&first.body)) {
    TRY_ASSIGN(Relation shared, foreign->bind_shared ? foreign->bind_shared(context) : Relation());
    return std::move(shared.node);
  }
  const std::vector<const ast::From*> own = SourcesOf(first);
  const auto common = std::ranges::find_first_of(own, SourcesOf(second));
  if (common == own.end()) return nullptr;
  const CommonTables with{.tables = first.with};
  TRY_ASSIGN(Source source, BindFrom(context, **common, &with));
  context.shared_from = *common;
  context.shared_scope = std::move(source.scope);
  return std::move(source.node);
}

}  // namespace skep::hiveql

// JOIN, CROSS and UNION.

#include <algorithm>

#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"

namespace skep::pig {
namespace {

// A hash join takes only simple keys.
Result<void> AddEqualities(const Value& a, const Value& b, std::vector<ExprPtr>& conditions) {
  if (a.field.kind == Kind::kTuple && !a.field.fields.empty()) {
    TRY_ASSIGN(const Row left, Unpack(a));
    TRY_ASSIGN(const Row right, Unpack(b));
    for (const auto& [x, y] : std::views::zip(left.fields, right.fields)) TRY(AddEqualities(x, y, conditions));
    return {};
  }
  TRY_ASSIGN(conditions.emplace_back(),
             a.field.IsSimple() ? Call("=", {a.expr, b.expr}) : Call("=", {TextOf(a.expr), TextOf(b.expr)}));
  return {};
}

// Gives each input the fields that any has, matched by name.
Result<void> AlignByName(Step& step) {
  Row merged;
  std::vector<std::map<int, Value>> placed(step.inputs.size());
  for (size_t side = 0; side < step.inputs.size(); ++side) {
    const Row& row = step.inputs[side].row;
    if (row.all || std::ranges::any_of(row.fields, [](const Value& value) { return value.field.name.empty(); })) {
      return Fail(Code::kInvalidArgument, "UNION ONSCHEMA needs a name for each field of {}",
                  step.relation.inputs[side]->alias);
    }
    for (const Value& value : row.fields) {
      const std::string& name = value.field.name;
      TRY_ASSIGN(int index, FindField(merged, name));
      for (int i = 0; index < 0 && i < std::ssize(merged.fields); ++i) {
        if (name.ends_with("::" + merged.fields[i].field.name)) index = i;
      }
      if (index < 0 || placed[side].contains(index)) {
        index = static_cast<int>(merged.fields.size());
        merged.fields.push_back(value);
      }
      std::string& shortest = merged.fields[index].field.name;
      if (name.size() < shortest.size()) shortest = name;
      placed[side].emplace(index, value);
    }
  }
  for (auto&& [input, own] : std::views::zip(step.inputs, placed)) {
    input.row = merged;
    for (int i = 0; Value& value : input.row.fields) {
      const std::string name = value.field.name;
      value = own.contains(i) ? own[i] : Value{.field = value.field, .expr = mrexec::MakeNull(value.expr->type)};
      value.field.name = name;
      ++i;
    }
  }
  return {};
}

Result<void> UnifyField(std::vector<Rows>& inputs, size_t index, bool strict) {
  std::vector<Value> values;
  values.reserve(inputs.size());
  for (const Rows& input : inputs) values.push_back(input.row.fields[index]);
  const Result<void> unified = WithContext(Unify(values), Format("the field {}", values[0].field.name));
  if (strict) TRY(unified);
  for (auto&& [input, value] : std::views::zip(inputs, values)) {
    TRY_ASSIGN(input.row.fields[index], unified ? value : Cast(input.row.fields[index], Field()));
  }
  return {};
}

}  // namespace

Result<Rows> Apply(const ast::Join& join, Step& step) {
  TRY_ASSIGN(const std::vector<Row> keys, BindKeys(join.keys, step));
  std::vector<Row> pieces;
  Rows joined;
  for (size_t side = 0; side < keys.size(); ++side) {
    Rows& input = step.inputs[side];
    const std::string& alias = step.relation.inputs[side]->alias;
    const bool padded =
        join.kind == ast::JoinKind::kFull || join.kind == (side == 0 ? ast::JoinKind::kRight : ast::JoinKind::kLeft);
    if (padded && input.row.all) {
      return Fail(Code::kInvalidArgument, "an outer join needs a schema for {}, to know how many nulls to add", alias);
    }
    Qualify(pieces.emplace_back(std::move(input.row)), alias);
    std::vector<ExprPtr> conditions;
    for (size_t i = 0; side > 0 && i < keys[0].fields.size(); ++i) {
      TRY(AddEqualities(keys[0].fields[i], keys[side].fields[i], conditions));
    }
    joined.node =
        side == 0 ? std::move(input.node)
                  : logical::MakeJoin(join.kind, std::move(conditions), std::move(joined.node), std::move(input.node));
  }
  TRY_ASSIGN(joined.row, Concatenate(std::move(pieces)));
  Pin(joined.row, joined.node, step.translator.columns());
  return joined;
}

Result<Rows> Apply(const ast::Union& all, Step& step) {
  if (all.on_schema) TRY(AlignByName(step));
  std::vector<Rows>& inputs = step.inputs;
  size_t width = inputs[0].row.fields.size();
  const bool known = std::ranges::all_of(
      inputs, [&](const Rows& input) { return !input.row.all && input.row.fields.size() == width; });
  for (Rows& input : inputs) {
    TRY_ASSIGN(input.row, known ? input.row : Untyped(input.row));
    width = std::min(width, input.row.fields.size());
  }
  for (size_t i = 0; i < width; ++i) TRY(UnifyField(inputs, i, all.on_schema));
  for (Rows& input : inputs) {
    input.row.fields.resize(width);
    Pin(input.row, input.node, step.translator.columns());
  }
  return UnionOf(std::move(inputs), step.translator.columns());
}

Rows UnionOf(std::vector<Rows> inputs, ColumnSet& columns) {
  Rows rows{.row = WithNewColumns(inputs[0].row, columns)};
  logical::UnionAll all{.columns = ColumnsOf(rows.row)};
  for (const Rows& input : inputs) all.sources.push_back(ColumnsOf(input.row));
  rows.node = logical::MakeNode(std::move(all));
  for (Rows& input : inputs) rows.node->inputs.push_back(std::move(input.node));
  return rows;
}

}  // namespace skep::pig

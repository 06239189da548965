// GROUP, COGROUP and CUBE: one aggregation, to which the uses of its bags add their calls.

#include <algorithm>
#include <set>

#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"

namespace skep::pig {
namespace {

constexpr size_t kMaxCubeRows = 4096;

struct Member {
  std::string name;
  Row row;
  ExprPtr condition;  // Null if all the rows are its own.
  bool required = false;
};

// `key` has columns, or nothing for ALL. The `apart` column, if any, divides the groups further.
Result<Rows> MakeGroups(logical::NodePtr input, const Row& key, const ExprPtr& apart, std::vector<Member> members,
                        const Step& step) {
  ColumnSet& columns = step.translator.columns();
  auto keys = std::ranges::to<std::set>(ColumnsOf(key));
  if (apart) keys.insert(apart->column);
  Rows rows{.node = logical::MakeNode(logical::Aggregate{.keys = {keys.begin(), keys.end()}}, std::move(input))};
  const GroupBag common{
      .aggregate = &std::get<logical::Aggregate>(rows.node->op), .first = step.first_column, .end = columns.end()};
  Value& group =
      rows.row.fields.emplace_back(Value{.field = {.kind = Kind::kChars}, .expr = mrexec::MakeString("all")});
  const Row plain = WithExpressions(key, ExpressionsOf(key));
  if (key.fields.size() == 1) group = plain.fields[0];
  if (key.fields.size() > 1) {
    TRY_ASSIGN(group, MakeTuple(plain));
    group.parts = plain.fields;
  }
  group.field.name = "group";

  Bags bags(columns);
  std::vector<ExprPtr> conditions;
  for (Member& member : members) {
    GroupBag own = common;
    own.row = std::move(member.row);
    // Rows that several stores share were translated earlier.
    own.first = std::min(own.first, std::ranges::min(ColumnsOf(own.row)));
    own.condition = member.condition;
    TRY_ASSIGN(rows.row.fields.emplace_back(), bags.Collect(std::move(own), member.name));
    if (!member.required) continue;
    TRY_ASSIGN(conditions.emplace_back(), Call(">", {bags.Size(rows.row.fields.back()), mrexec::MakeBigInt(0)}));
  }
  rows.node = logical::AddFilter(std::move(rows.node), std::move(conditions));
  Pin(rows.row, rows.node, columns);
  return rows;
}

// Lays the inputs' rows side by side, with NULLs for all but one, so that a single shuffle serves them all.
Result<Rows> Cogroup(const ast::Group& group, std::vector<Row> keys, Step& step) {
  ColumnSet& columns = step.translator.columns();
  const size_t width = keys[0].fields.size();
  std::vector<Row> shapes;
  shapes.reserve(step.inputs.size());
  for (const Rows& input : step.inputs) shapes.push_back(input.row);
  for (size_t side = 0; side < shapes.size(); ++side) {
    Row& wide = keys[side];
    // A NULL key meets only those of its own relation.
    std::vector<ExprPtr> tests{mrexec::MakeBoolean(false)};
    for (const Value& key : wide.fields) {
      TRY_ASSIGN(tests.emplace_back(), Call("isnull", {key.expr}));
    }
    const ExprPtr tag = mrexec::MakeInt(static_cast<int>(side) + 1);
    TRY_ASSIGN(const ExprPtr apart, Call("if", {mrexec::MakeCall("or", std::move(tests)), tag, mrexec::MakeInt(0)}));
    wide.fields.insert(wide.fields.end(), {Value{.expr = apart}, Value{.expr = tag}});
    for (size_t other = 0; other < shapes.size(); ++other) {
      for (const ExprPtr& expr : ExpressionsOf(shapes[other])) {
        wide.fields.push_back({.expr = other == side ? expr : mrexec::MakeNull(expr->type)});
      }
    }
    Pin(wide, step.inputs[side].node, columns);
    step.inputs[side].row = std::move(wide);
  }
  Rows all = UnionOf(std::move(step.inputs), columns);
  const std::vector<ExprPtr> exprs = ExpressionsOf(all.row);
  std::span<const ExprPtr> rest = std::span(exprs).subspan(width + 2);
  std::vector<Member> members;
  for (size_t side = 0; side < shapes.size(); ++side) {
    const size_t count = ExpressionsOf(shapes[side]).size();
    TRY_ASSIGN(ExprPtr own, Call("=", {exprs[width + 1], mrexec::MakeInt(static_cast<int>(side) + 1)}));
    members.push_back({.name = step.relation.inputs[side]->alias,
                       .row = WithExpressions(shapes[side], rest.first(count)),
                       .condition = std::move(own),
                       .required = group.sides[side].inner});
    rest = rest.subspan(count);
  }
  all.row.fields.resize(width);
  return MakeGroups(std::move(all.node), all.row, exprs[width], std::move(members), step);
}

// For each row that an input row turns into, which dimensions it keeps.
Result<std::vector<std::vector<bool>>> Combine(std::span<const std::vector<bool>> before, size_t width, bool rollup) {
  std::vector<std::vector<bool>> combined;
  const size_t choices = rollup ? width + 1 : size_t{1} << std::min<size_t>(width, 32);
  if (before.size() * choices > kMaxCubeRows) {
    return Fail(Code::kLimitExceeded, "CUBE makes at most {} combinations", kMaxCubeRows);
  }
  for (const std::vector<bool>& start : before) {
    for (size_t choice = 0; choice < choices; ++choice) {
      std::vector<bool>& kept = combined.emplace_back(start);
      for (size_t i = 0; i < width; ++i) kept.push_back(rollup ? i < choice : ((choice >> i) & 1U) != 0);
    }
  }
  return combined;
}

}  // namespace

Result<std::vector<Row>> BindKeys(std::span<const std::vector<ast::Expr>> keys, Step& step) {
  std::vector<Row> bound;
  for (auto&& [exprs, input] : std::views::zip(keys, step.inputs)) {
    input.sorted = false;
    TRY_ASSIGN(Row key, Expressions(step, input).BindFields(exprs, {input.row}));
    if (key.all) {
      TRY_ASSIGN(const Value whole, MakeTuple(key));
      key = {.fields = {whole}};
    }
    if (!bound.empty() && key.fields.size() != bound[0].fields.size()) {
      return Fail(Code::kInvalidArgument, "each relation needs the same number of keys");
    }
    bound.push_back(std::move(key));
  }
  for (size_t i = 0; bound.size() > 1 && i < bound[0].fields.size(); ++i) {
    std::vector<Value> column;
    column.reserve(bound.size());
    for (const Row& key : bound) column.push_back(key.fields[i]);
    TRY(WithContext(Unify(column), "the keys"));
    for (size_t side = 0; side < bound.size(); ++side) bound[side].fields[i] = column[side];
  }
  return bound;
}

Result<Rows> Apply(const ast::Group& group, Step& step) {
  const auto written = group.sides | std::views::transform(&ast::Group::Side::keys) | std::ranges::to<std::vector>();
  TRY_ASSIGN(std::vector<Row> keys, BindKeys(written, step));
  if (keys.size() > 1) return Cogroup(group, std::move(keys), step);
  Rows& input = step.inputs[0];
  Pin(keys[0], input.node, step.translator.columns());
  // Unlike SQL, ALL makes no group of no rows.
  Member all{.name = step.relation.inputs[0]->alias, .row = input.row, .required = keys[0].fields.empty()};
  return MakeGroups(std::move(input.node), keys[0], nullptr, {std::move(all)}, step);
}

Result<Rows> Apply(const ast::Cube& cube, Step& step) {
  ColumnSet& columns = step.translator.columns();
  Rows& input = step.inputs[0];
  if (input.row.all) return Fail(Code::kInvalidArgument, "CUBE needs a relation with a schema");
  Row dimensions;
  std::vector<std::vector<bool>> combinations(1);
  for (const ast::Cube::Part& part : cube.parts) {
    TRY_ASSIGN(const Row own, Expressions(step, input).BindFields(part.dimensions, {input.row}));
    TRY_ASSIGN(combinations, Combine(combinations, own.fields.size(), part.rollup));
    dimensions.fields.append_range(own.fields);
  }
  const Row key = WithNewColumns(dimensions, columns);
  Member member{.name = "cube", .row = key};
  for (const Value& value : input.row.fields) {
    if (!std::ranges::contains(dimensions.fields, value.expr, &Value::expr)) member.row.fields.push_back(value);
  }
  for (Value& value : dimensions.fields) {
    // NULL is about to mean "any".
    const ExprPtr unknown = value.field.IsText() ? mrexec::MakeString("unknown") : value.expr;
    TRY_ASSIGN(const ExprPtr known,
               Call("pig.require", {Call("isnotnull", {unknown}),
                                    mrexec::MakeString("a dimension of CUBE that is not text is null")}));
    TRY_ASSIGN(value.expr, Call("when", {known, Call("coalesce", {value.expr, unknown})}));
  }
  Pin(dimensions, input.node, columns);
  logical::Expand expand{.columns = ColumnsOf(key)};
  for (const std::vector<bool>& kept : combinations) {
    std::vector<ExprPtr>& values = expand.rows.emplace_back(ExpressionsOf(dimensions));
    for (size_t i = 0; i < values.size(); ++i) {
      if (!kept[i]) values[i] = mrexec::MakeNull(values[i]->type);
    }
  }
  return MakeGroups(logical::MakeNode(std::move(expand), std::move(input.node)), key, nullptr, {std::move(member)},
                    step);
}

}  // namespace skep::pig

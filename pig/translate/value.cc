#include "pig/translate/value.h"

#include <utility>

#include "common/text.h"
#include "mrexec/expr/expr.pb.h"
#include "pig/translate/casts.h"

namespace skep::pig {
namespace {

constexpr int kBigDecimalScale = 18;

Type TupleTypeOf(std::span<const Field> fields, bool named) {
  if (fields.empty()) return Type::Array(Type(TypeKind::kString));
  std::vector<warehouse::Column> columns;
  for (const Field& field : fields) {
    const bool has_name = named && !field.name.empty();
    columns.push_back({has_name ? ToLower(field.name) : Format("col{}", columns.size() + 1), TypeOf(field, named)});
  }
  return Type::Struct(std::move(columns));
}

}  // namespace

Type TypeOf(const Field& field, bool named) {
  switch (field.kind) {
    case Kind::kBoolean:
      return Type(TypeKind::kBoolean);
    case Kind::kDateTime:
      return Type(TypeKind::kTimestamp);
    case Kind::kInt:
      return Type(TypeKind::kInt);
    case Kind::kLong:
      return Type(TypeKind::kBigInt);
    case Kind::kFloat:
      return Type(TypeKind::kFloat);
    case Kind::kDouble:
      return Type(TypeKind::kDouble);
    case Kind::kBigInteger:
      return Type::Decimal(warehouse::kMaxDecimalPrecision, 0);
    case Kind::kBigDecimal:
      return Type::Decimal(warehouse::kMaxDecimalPrecision, kBigDecimalScale);
    case Kind::kTuple:
      return TupleTypeOf(field.fields, named);
    case Kind::kBag:
      return Type::Array(TupleTypeOf(field.fields, named));
    case Kind::kMap:
      return Type::Map(Type(TypeKind::kString), TypeOf(field.fields[0], named));
    default:
      return Type(TypeKind::kString);
  }
}

Result<Value> MakeValue(Kind kind, Result<ExprPtr> expr) {
  return std::move(expr).transform(
      [&](ExprPtr made) { return Value{.field = {.kind = kind}, .expr = std::move(made)}; });
}

std::vector<Field> SchemaOf(const Row& row) {
  if (row.all) return {};
  return row.fields | std::views::transform(&Value::field) | std::ranges::to<std::vector>();
}

std::vector<ExprPtr> ExpressionsOf(const Row& row) {
  auto exprs = row.fields | std::views::transform(&Value::expr) | std::ranges::to<std::vector>();
  if (row.all) exprs.push_back(row.all);
  return exprs;
}

Row WithExpressions(const Row& row, std::span<const ExprPtr> exprs) {
  Row other{.all = row.all ? exprs.back() : nullptr};
  for (size_t i = 0; i < row.fields.size(); ++i)
    other.fields.push_back({.field = row.fields[i].field, .expr = exprs[i]});
  return other;
}

Row WithNewColumns(const Row& row, ColumnSet& columns) {
  std::vector<ExprPtr> exprs = ExpressionsOf(row);
  for (size_t i = 0; i < exprs.size(); ++i) {
    exprs[i] = columns.Reference(columns.Add(i < row.fields.size() ? row.fields[i].field.name : "", exprs[i]->type));
  }
  return WithExpressions(row, exprs);
}

std::vector<ColumnId> ColumnsOf(const Row& row) {
  return ExpressionsOf(row) | std::views::transform(&mrexec::Expr::column) | std::ranges::to<std::vector>();
}

void Pin(Row& row, logical::NodePtr& node, ColumnSet& columns) {
  logical::Compute compute;
  for (Value& value : row.fields) {
    value.expr = columns.Reference(logical::Define(compute, columns, value.expr, value.field.name));
  }
  if (row.all) row.all = columns.Reference(logical::Define(compute, columns, row.all));
  node = logical::AddCompute(std::move(node), std::move(compute));
}

Result<Value> FieldAt(const Row& row, int index) {
  if (index < std::ssize(row.fields)) return row.fields[index];
  if (row.all) return MakeValue(Kind::kBytes, Call("index", {row.all, mrexec::MakeInt(index)}));
  return Fail(Code::kNotFound, "there is no ${} in the schema ({})", index, Describe(SchemaOf(row)));
}

Result<int> FindField(const Row& row, std::string_view name) {
  const std::string suffix = Format("::{}", name);
  for (const bool exact : {true, false}) {
    int found = -1;
    for (int i = 0; i < std::ssize(row.fields); ++i) {
      const std::string& candidate = row.fields[i].field.name;
      if (exact ? candidate != name : !candidate.ends_with(suffix)) continue;
      if (found >= 0) {
        return Fail(Code::kInvalidArgument, "{} is ambiguous: it may be {} (${}) or {} (${})", name,
                    row.fields[found].field.name, found, candidate, i);
      }
      found = i;
    }
    if (found >= 0) return found;
  }
  return -1;
}

void Qualify(Row& row, std::string_view prefix) {
  for (Value& value : row.fields) {
    if (!prefix.empty() && !value.field.name.empty()) value.field.name.insert(0, Format("{}::", prefix));
  }
}

Result<Row> Concatenate(std::vector<Row> rows) {
  if (rows.size() == 1) return std::move(rows[0]);
  Row joined;
  bool known = true;
  for (const Row& row : rows) {
    // Where a row of unknown width may have ended, a position may be the next row's.
    if (known && (!row.all || &row == &rows.back())) joined.fields.append_range(row.fields);
    known = known && !row.all;
  }
  if (known) return joined;
  std::vector<ExprPtr> pieces;
  for (Row& row : rows) {
    TRY_ASSIGN(const Row untyped, Untyped(std::move(row)));
    pieces.push_back(untyped.all);
  }
  TRY_ASSIGN(joined.all, Call("pig.chain", {mrexec::MakeCall("array", std::move(pieces))}));
  return joined;
}

Result<Row> Untyped(Row row) {
  if (row.all) return row;
  std::vector<ExprPtr> texts;
  for (const Value& value : row.fields) {
    TRY_ASSIGN(texts.emplace_back(), TextOf(value.expr));
  }
  TRY_ASSIGN(row.all, mrexec::MakeCall("array", std::move(texts)));
  return row;
}

Result<Value> MakeTuple(const Row& row) {
  TRY_ASSIGN(ExprPtr expr,
             row.all ? row.all : mrexec::MakeCall(row.fields.empty() ? "array" : "struct", ExpressionsOf(row)));
  return Value{.field = {.kind = Kind::kTuple, .fields = SchemaOf(row)}, .expr = std::move(expr)};
}

Result<Row> Unpack(const ExprPtr& tuple, std::span<const Field> schema) {
  Row row{.all = schema.empty() ? tuple : nullptr};
  for (size_t i = 0; i < schema.size(); ++i) {
    TRY_ASSIGN(ExprPtr part, mrexec::MakeField(tuple, tuple->type.fields()[i].name));
    row.fields.push_back({.field = schema[i], .expr = std::move(part)});
  }
  return row;
}

Result<Row> Unpack(const Value& tuple) {
  if (!tuple.parts.empty()) return Row{.fields = tuple.parts};
  return Unpack(tuple.expr, tuple.field.fields);
}

Result<ExprPtr> ForEachElement(const ExprPtr& array, ColumnId element, const ExprPtr& body) {
  std::vector<ExprPtr> args{array, nullptr};
  std::unordered_map<ColumnId, int> numbers{{element, 0}};
  TRY(mrexec::Substitute(body, [&](const mrexec::Expr& part) -> ExprPtr {
    if (part.IsColumn() && numbers.emplace(part.column, numbers.size()).second) {
      args.push_back(mrexec::MakeColumn(part.column, part.type));
    }
    return nullptr;
  }));
  const ExprPtr closed = mrexec::RemapColumns(body, [&](ColumnId column) { return numbers[column]; });
  args[1] = mrexec::MakeString(mrexec::ToProto(*closed).SerializeAsString());
  return mrexec::MakeCall("pig.each", std::move(args));
}

Result<ExprPtr> MapElements(const ExprPtr& array, const std::function<Result<ExprPtr>(const ExprPtr&)>& body) {
  const ExprPtr element = mrexec::MakeColumn(0, array->type.element());
  TRY_ASSIGN(const ExprPtr made, body(element));
  return made == element ? array : ForEachElement(array, 0, made);
}

Result<ExprPtr> NullWhere(const ExprPtr& source, Result<ExprPtr> value) {
  return Call("when", {Call("isnotnull", {source}), std::move(value)});
}

}  // namespace skep::pig

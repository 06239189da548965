#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"

namespace skep::pig {
namespace {

class ForeachTranslator {
 public:
  explicit ForeachTranslator(Step& step)
      : rows_(step.inputs[0]), columns_(step.translator.columns()), expressions_(step, rows_), bags_(columns_) {}

  Result<Rows> Translate(const ast::Foreach& foreach) && {
    Scope scope{.row = rows_.row};
    for (const ast::NestedStatement& statement : foreach.block) {
      TRY_ASSIGN(const Value input, expressions_.Bind(statement.value, scope));
      const auto apply = [&](const auto& op) { return Nested(op, input, scope); };
      TRY_ASSIGN(Value value, Locate(statement.value.position, std::visit(apply, statement.op)));
      value.field.name = statement.alias.text;
      scope.aliases.insert_or_assign(statement.alias.text, Pinned(std::move(value)));
    }
    TRY_ASSIGN(Row row, Generate(foreach.items, scope));
    rows_.row = std::move(row);
    Pin(rows_.row, rows_.node, columns_);
    return std::move(rows_);
  }

 private:
  Value Pinned(Value value) {
    Row row{.fields = {std::move(value)}};
    Pin(row, rows_.node, columns_);
    return std::move(row.fields[0]);
  }

  Result<Row> Generate(std::span<const ast::Item> items, const Scope& scope) {
    std::vector<Row> pieces;
    for (const ast::Item& item : items) {
      TRY_ASSIGN(pieces.emplace_back(), expressions_.BindFields(item.value, scope));
    }
    // Only now, so that each row's values are computed once, and not for each row that it turns into.
    const bool multiplies = scope.outer == nullptr && std::ranges::any_of(items, &ast::Item::flatten);
    for (Row& piece : pieces) {
      if (multiplies) Pin(piece, rows_.node, columns_);
    }
    for (auto&& [item, piece] : std::views::zip(items, pieces)) {
      if (item.flatten) {
        TRY_ASSIGN(piece, At(item.value.position, Flatten(piece.fields[0], item.schema, scope)));
      }
      const bool names_tuple = !item.flatten && item.schema.size() > 1 && piece.fields.size() == 1 && !piece.all &&
                               piece.fields[0].field.kind == Kind::kTuple;
      const std::vector<Field> schema =
          names_tuple ? std::vector{Field{.kind = Kind::kTuple, .fields = item.schema}} : item.schema;
      TRY_ASSIGN(piece, At(item.value.position, Declare(piece, schema)));
    }
    return Concatenate(std::move(pieces));
  }

  Result<Row> Flatten(const Value& value, std::span<const Field> declared, const Scope& scope) {
    if (value.field.IsSimple()) {
      if (declared.size() <= 1 || value.field.kind != Kind::kBytes) return Row{.fields = {value}};
      return Fail(Code::kInvalidArgument, "FLATTEN needs to know whether this is a tuple or a bag; cast it");
    }
    if (value.field.kind != Kind::kTuple && scope.outer != nullptr) {
      return Fail(Code::kUnsupported, "FLATTEN of a bag or a map in a nested FOREACH is not supported");
    }
    TRY_ASSIGN(Row row, value.field.kind == Kind::kTuple ? Unpack(value) : Multiply(value));
    Qualify(row, value.field.name);
    return row;
  }

  // An empty bag gives no row, but a NULL gives one of NULLs.
  Result<Row> Multiply(const Value& value) {
    const Type& type = value.expr->type;
    logical::Generate generate{.function = "explode"};
    Row row;
    if (value.field.kind == Kind::kMap) {
      TRY_ASSIGN(const ExprPtr size, Call("<>", {Call("size", {value.expr}), mrexec::MakeInt(0)}));
      rows_.node = logical::AddFilter(std::move(rows_.node), {size});
      generate.args = {value.expr};
      generate.outer = true;
      row.fields = {{.field = {.kind = Kind::kChars, .name = "key"}, .expr = mrexec::MakeNull(type.key())},
                    {.field = value.field.fields[0], .expr = mrexec::MakeNull(type.value())}};
      row.fields[1].field.name = "value";
    } else {
      if (!value.field.fields.empty()) generate.function = "inline";
      TRY_ASSIGN(generate.args.emplace_back(), Call("pig.padded", {value.expr}));
      TRY_ASSIGN(row, Unpack(mrexec::MakeNull(type.element()), value.field.fields));
    }
    row = WithNewColumns(row, columns_);
    generate.columns = ColumnsOf(row);
    rows_.node = logical::MakeNode(std::move(generate), std::move(rows_.node));
    return row;
  }

  static Result<Value> Nested(const ast::Copy& /*copy*/, const Value& value, const Scope& /*scope*/) { return value; }

  Result<Value> Nested(const ast::Filter& filter, const Value& bag, const Scope& scope) {
    return bags_.Filter(bag,
                        [&](const Row& row) { return expressions_.BindCondition(filter.condition, {row, &scope}); });
  }

  Result<Value> Nested(const ast::Limit& limit, const Value& bag, const Scope& scope) {
    TRY_ASSIGN(const Value count, expressions_.Bind(limit.count, scope));
    return bags_.Limit(bag, count.expr);
  }

  Result<Value> Nested(const ast::Distinct& /*distinct*/, const Value& bag, const Scope& /*scope*/) {
    return bags_.Distinct(bag);
  }

  Result<Value> Nested(const ast::Order& order, const Value& bag, const Scope& scope) {
    return bags_.Sort(bag, [&](const Row& row) { return expressions_.BindOrder(order.keys, {row, &scope}); });
  }

  Result<Value> Nested(const ast::Foreach& foreach, const Value& bag, const Scope& scope) {
    return bags_.Generate(bag, [&](const Row& row) { return Generate(foreach.items, {row, &scope}); });
  }

  Rows& rows_;
  ColumnSet& columns_;
  Expressions expressions_;
  Bags bags_;
};

}  // namespace

Result<Rows> Apply(const ast::Foreach& foreach, Step& step) { return ForeachTranslator(step).Translate(foreach); }

}  // namespace skep::pig

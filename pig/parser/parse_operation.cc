// What may stand on the right of `alias =`.

#include <algorithm>
#include <array>

#include "common/text.h"
#include "pig/parser/grammar.h"

namespace skep::pig {
namespace {

using ast::Operator;
using Inputs = std::vector<ast::Input>;

Result<void> AddInput(TokenCursor& cursor, Inputs& inputs) {
  TRY_ASSIGN(inputs.emplace_back(), ParseInput(cursor));
  return {};
}

Result<std::vector<Field>> ParseOptionalSchema(TokenCursor& cursor) {
  return cursor.Accept("as") ? ParseSchema(cursor) : std::vector<Field>();
}

// The strategy changes no result, and the planner chooses its own from the sizes.
Result<void> ParseStrategy(TokenCursor& cursor) {
  constexpr auto kStrategies = std::to_array<std::string_view>(
      {"replicated", "repl", "skewed", "merge", "merge-sparse", "bloom", "hash", "default", "collected", "regular"});
  if (!cursor.Accept("using")) return {};
  if (!std::ranges::contains(kStrategies, ToLower(cursor.Peek().text))) {
    return cursor.Expected("a strategy, such as 'replicated', 'skewed' or 'merge'");
  }
  cursor.Next();
  return {};
}

Result<std::vector<ast::Expr>> ParseKeys(TokenCursor& cursor) {
  TRY(cursor.Expect("by"));
  const bool enclosed = cursor.Sees("(");
  TRY_ASSIGN(ast::Expr key, ParseExpressionOrRange(cursor));
  if (enclosed && key.form == ast::Expr::Form::kCall && key.text == "TOTUPLE" && !key.args.empty()) {
    return std::move(key.args);
  }
  return std::vector{std::move(key)};
}

Result<Operator> ParseLoad(TokenCursor& cursor, Inputs& /*inputs*/) {
  ast::Load load;
  TRY_ASSIGN(load.path, cursor.ExpectString("a path in quotes"));
  TRY_ASSIGN(load.loader, ParseUsing(cursor));
  TRY_ASSIGN(load.schema, ParseOptionalSchema(cursor));
  return load;
}

Result<Operator> ParseFilter(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  TRY(cursor.Expect("by"));
  TRY_ASSIGN(ast::Expr condition, ParseExpression(cursor));
  return ast::Filter{std::move(condition)};
}

Result<Operator> ParseAssert(TokenCursor& cursor, Inputs& inputs) {
  TRY_ASSIGN(Operator filter, ParseFilter(cursor, inputs));
  TRY_ASSIGN(const std::optional<std::string> message, cursor.AcceptStringAfter(","));
  return ast::Assert{.condition = std::move(std::get<ast::Filter>(filter).condition), .message = message.value_or("")};
}

template <typename Op>
Result<Operator> ParseWithAmount(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  TRY_ASSIGN(ast::Expr amount, ParseExpression(cursor));
  return Op{std::move(amount)};
}

Result<Operator> ParseDistinct(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  return ast::Distinct();
}

Result<Operator> ParseOrder(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  TRY_ASSIGN(std::vector<ast::SortKey> keys, ParseSortKeys(cursor));
  return ast::Order{std::move(keys)};
}

Result<Operator> ParseRank(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  if (!cursor.Sees("by")) return ast::Rank();
  TRY_ASSIGN(std::vector<ast::SortKey> keys, ParseSortKeys(cursor));
  return ast::Rank{.keys = std::move(keys), .dense = cursor.Accept("dense")};
}

Result<Operator> ParseForeach(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  return ParseForeachBody(cursor);
}

Result<Operator> ParseGroup(TokenCursor& cursor, Inputs& inputs) {
  ast::Group group;
  do {
    TRY(AddInput(cursor, inputs));
    ast::Group::Side& side = group.sides.emplace_back();
    if (cursor.Sees("any")) return cursor.Unsupported("GROUP ... ANY");
    if (!cursor.Accept("all")) {
      TRY_ASSIGN(side.keys, ParseKeys(cursor));
    }
    side.inner = !cursor.Accept("outer") && cursor.Accept("inner");
  } while (cursor.Accept(","));
  TRY(ParseStrategy(cursor));
  return group;
}

Result<Operator> ParseCube(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  TRY(cursor.Expect("by"));
  ast::Cube cube;
  do {
    if (!cursor.Sees("cube") && !cursor.Sees("rollup")) return cursor.Expected("CUBE or ROLLUP");
    ast::Cube::Part& part = cube.parts.emplace_back(cursor.Next().text == "rollup");
    TRY_ASSIGN(part.dimensions, cursor.ParenthesizedList(ParseExpressionOrRange));
  } while (cursor.Accept(","));
  return cube;
}

Result<Operator> ParseJoin(TokenCursor& cursor, Inputs& inputs) {
  constexpr auto kOuter = std::to_array<std::pair<std::string_view, ast::JoinKind>>(
      {{"left", ast::JoinKind::kLeft}, {"right", ast::JoinKind::kRight}, {"full", ast::JoinKind::kFull}});
  ast::Join join;
  do {
    if (join.kind != ast::JoinKind::kInner && inputs.size() == 2) {
      return FailAt(cursor.position(), Code::kInvalidArgument, "an outer join takes only two relations");
    }
    TRY(AddInput(cursor, inputs));
    TRY_ASSIGN(join.keys.emplace_back(), ParseKeys(cursor));
    for (const auto& [word, kind] : kOuter) {
      if (inputs.size() > 1 || join.kind != ast::JoinKind::kInner || !cursor.Accept(word)) continue;
      join.kind = kind;
      cursor.Accept("outer");
    }
  } while (cursor.Accept(","));
  if (inputs.size() == 1) return cursor.Expected("',' and another relation");
  TRY(ParseStrategy(cursor));
  return join;
}

Result<Operator> ParseCross(TokenCursor& cursor, Inputs& inputs) {
  TRY_ASSIGN(inputs, cursor.List(ParseInput));
  if (inputs.size() == 1) return cursor.Expected("',' and another relation");
  return ast::Join{.keys = std::vector<std::vector<ast::Expr>>(inputs.size())};
}

Result<Operator> ParseUnion(TokenCursor& cursor, Inputs& inputs) {
  const bool on_schema = cursor.Accept("onschema");
  TRY_ASSIGN(inputs, cursor.List(ParseInput));
  return ast::Union{on_schema};
}

Result<Operator> ParseStream(TokenCursor& cursor, Inputs& inputs) {
  TRY(AddInput(cursor, inputs));
  TRY(cursor.Expect("through"));
  ast::Stream stream;
  if (cursor.Peek().kind == Token::Kind::kQuotedName) {
    stream.command = ParseCommand(cursor);
  } else {
    TRY_ASSIGN(stream.command, ParseIdentifier(cursor, "a command in backquotes, or its alias"));
  }
  TRY_ASSIGN(stream.schema, ParseOptionalSchema(cursor));
  return stream;
}

struct OperatorSyntax {
  std::string_view word;
  Result<Operator> (*parse)(TokenCursor&, Inputs&);
};

constexpr auto kOperators = std::to_array<OperatorSyntax>({
    {"load", ParseLoad},
    {"filter", ParseFilter},
    {"assert", ParseAssert},
    {"sample", ParseWithAmount<ast::Sample>},
    {"limit", ParseWithAmount<ast::Limit>},
    {"distinct", ParseDistinct},
    {"order", ParseOrder},
    {"rank", ParseRank},
    {"foreach", ParseForeach},
    {"group", ParseGroup},
    {"cogroup", ParseGroup},
    {"cube", ParseCube},
    {"join", ParseJoin},
    {"cross", ParseCross},
    {"union", ParseUnion},
    {"stream", ParseStream},
});

const OperatorSyntax* FindOperator(const TokenCursor& cursor) {
  const auto* found = std::ranges::find_if(kOperators, [&](const auto& entry) { return cursor.Sees(entry.word); });
  return found == kOperators.end() || cursor.Sees(";", 1) ? nullptr : found;
}

}  // namespace

Result<ast::Function> ParseFunction(TokenCursor& cursor) {
  ast::Function function{.position = cursor.position()};
  TRY_ASSIGN(function.name, ParseDottedName(cursor, "a function's name"));
  if (cursor.Sees("(") && !cursor.Accept("( )")) {
    TRY_ASSIGN(function.args, cursor.ParenthesizedList([](TokenCursor& c) { return c.ExpectString("a string"); }));
  }
  return function;
}

Result<ast::Function> ParseUsing(TokenCursor& cursor) {
  if (cursor.Accept("using")) return ParseFunction(cursor);
  return ast::Function{.name = "PigStorage", .position = cursor.position()};
}

ast::Command ParseCommand(TokenCursor& cursor) {
  const ast::Function tabs{.name = "PigStreaming", .position = cursor.position()};
  return {.text = cursor.Next().text, .input = tabs, .output = tabs};
}

bool SeesOperation(const TokenCursor& cursor) { return FindOperator(cursor) != nullptr; }

Result<ast::Operation> ParseOperation(TokenCursor& cursor) {
  if (cursor.Sees("mapreduce") || cursor.Sees("native")) {
    return FailAt(cursor.position(), Code::kUnsupported, "MAPREDUCE runs a Java job, which is not supported");
  }
  ast::Operation operation{.op = ast::Copy(), .position = cursor.position()};
  const OperatorSyntax* syntax = FindOperator(cursor);
  if (syntax == nullptr) {
    if (!cursor.Sees("(") && !cursor.Sees(";", 1) && cursor.Peek(1).kind != Token::Kind::kEnd) {
      return cursor.Expected("an operator, such as LOAD, FOREACH, FILTER, GROUP or JOIN");
    }
    TRY(AddInput(cursor, operation.inputs));
    return operation;
  }
  cursor.Next();
  TRY_ASSIGN(operation.op, syntax->parse(cursor, operation.inputs));
  if (cursor.Sees("partition by")) return cursor.Unsupported("PARTITION BY a Java class");
  // The scheduler sizes each stage by its input.
  if (cursor.Accept("parallel")) TRY(cursor.ExpectInteger("a number of reducers", 1, INT32_MAX));
  return operation;
}

Result<ast::Input> ParseInput(TokenCursor& cursor) {
  ast::Input input{.alias = {.text = "@", .position = cursor.position()}};
  if (cursor.Accept("@")) return input;
  if (!cursor.Accept("(")) {
    TRY_ASSIGN(input.alias, ParseIdentifier(cursor, "an alias"));
    return input;
  }
  TRY_ASSIGN(ast::Operation operation, cursor.Nested([&] { return ParseOperation(cursor); }));
  TRY(cursor.Expect(")"));
  input.operation = std::make_shared<const ast::Operation>(std::move(operation));
  return input;
}

}  // namespace skep::pig

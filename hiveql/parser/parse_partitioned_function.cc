// Hive's partitioned table functions, matchpath and noop, written out as ordinary subqueries.

#include <algorithm>
#include <array>

#include "hiveql/parser/grammar.h"

namespace skep::hiveql {
namespace {

constexpr auto kPassingFunctions =
    std::to_array<std::string_view>({"noop", "noopstreaming", "noopwithmap", "noopwithmapstreaming"});

// Makes nodes that all point at the function's name.
struct NodeMaker {
  Position position;

  [[nodiscard]] ast::Expr Leaf(ast::Expr::Kind kind, std::string text) const {
    return {.kind = kind, .position = position, .text = std::move(text)};
  }
  [[nodiscard]] ast::Expr Column(std::string name) const { return Leaf(ast::Expr::Kind::kColumn, std::move(name)); }
  [[nodiscard]] Result<ast::Expr> Call(std::string name, std::vector<ast::Expr> args) const {
    return MakeNode(ast::Expr::Kind::kCall, std::move(name), std::move(args), position);
  }
  [[nodiscard]] ast::SelectItem Named(ast::Expr expr, std::string name) const {
    return {.expr = std::move(expr), .aliases = {{.text = std::move(name), .position = position}}};
  }
  [[nodiscard]] ast::FromPtr From(ast::Select select, std::string alias) const {
    auto query = std::make_shared<const ast::Query>(ast::Query{.body = std::move(select), .position = position});
    return std::make_shared<const ast::From>(
        ast::From{.source = std::move(query), .alias = std::move(alias), .position = position});
  }
};

// Hive ignores the name before the parentheses.
Result<ast::Expr> ParseNamedArgument(TokenCursor& in) {
  TRY(in.ExpectName("an argument such as arg1('...')"));
  TRY(in.Expect("("));
  TRY_ASSIGN(ast::Expr value, ParseExpression(in));
  TRY(in.Expect(")"));
  return value;
}

Result<std::vector<ast::SelectItem>> ParseResultList(const ast::Expr& list) {
  if (list.kind != ast::Expr::Kind::kLiteral || !list.type->IsString()) {
    return FailAt(list.position, Code::kInvalidArgument, "the last argument of matchpath must be a string");
  }
  TRY_ASSIGN(std::vector<Token> tokens, TokenizeAt(list.text, list.position));
  TokenCursor in(list.text, std::move(tokens));
  in.Accept("select");
  std::vector<ast::SelectItem> items;
  for (bool more = true; more; more = in.Accept(",")) {
    TRY_ASSIGN(items.emplace_back().expr, ParseExpression(in));
    if (items.back().expr.kind == ast::Expr::Kind::kStar) return in.Unsupported("* in the results of matchpath");
    if (in.Accept("as") || in.SeesAlias()) {
      TRY_ASSIGN(items.back().aliases.emplace_back(), in.ExpectName("an alias"));
    }
  }
  if (in.Peek().kind != Token::Kind::kEnd) return in.Expected("',' or the end of the results");
  return items;
}

// Numbers and labels each row, collects each partition's, finds the paths among those, and computes the results.
Result<ast::Query> MatchPathQuery(const NodeMaker& make, ast::FromPtr input, const ast::Window& window,
                                  const std::vector<ast::Expr>& args) {
  if (args.size() < 4 || args.size() % 2 != 0) {
    return FailAt(make.position, Code::kInvalidArgument,
                  "matchpath takes a pattern, a name and a condition for each symbol, and a list of results");
  }
  std::vector<ast::Expr> finder_args = {make.Column("path_rows"), args.front()};
  std::vector<ast::Expr> conditions;
  for (size_t i = 1; i + 1 < args.size(); ++i) (i % 2 == 1 ? finder_args : conditions).push_back(args[i]);

  TRY_ASSIGN(ast::Expr number, make.Call("row_number", {}));
  number.over = std::make_shared<const ast::Window>(window);
  TRY_ASSIGN(ast::Expr symbols, make.Call("array", std::move(conditions)));
  TRY_ASSIGN(ast::Expr row, make.Call(std::string(ast::kWholeRow), {}));
  TRY_ASSIGN(ast::Expr entry, make.Call("struct", {std::move(number), std::move(symbols), std::move(row)}));
  ast::Select labelled{.items = {make.Named(std::move(entry), "path_row")}, .from = std::move(input)};

  TRY_ASSIGN(ast::Expr rows, make.Call("collect_list", {make.Column("path_row")}));
  ast::Select collected{.items = {make.Named(std::move(rows), "path_rows")}};
  for (const ast::Expr& key : window.partition_by) {
    collected.group_by.push_back(make.Column(Format("path_key{}", labelled.items.size())));
    labelled.items.push_back(make.Named(key, collected.group_by.back().text));
  }
  collected.from = make.From(std::move(labelled), "labelled");

  TRY_ASSIGN(ast::Expr finder, make.Call("matchpath", std::move(finder_args)));
  ast::Select paths{.items = {{.expr = std::move(finder)}}, .from = make.From(std::move(collected), "collected")};
  TRY_ASSIGN(std::vector<ast::SelectItem> results, ParseResultList(args.back()));
  return ast::Query{.body = ast::Select{.items = std::move(results), .from = make.From(std::move(paths), "paths")},
                    .position = make.position};
}

ast::Query PassingQuery(const NodeMaker& make, ast::FromPtr input, const ast::Window& window) {
  ast::Query query{
      .body = ast::Select{.items = {{.expr = make.Leaf(ast::Expr::Kind::kStar, std::string(ast::kUnwritten))}},
                          .from = std::move(input)},
      .position = make.position};
  if (window.partition_by.empty()) {
    query.order_by = window.order_by;
    return query;
  }
  query.distribute_by = window.partition_by;
  for (const ast::Expr& key : window.partition_by) query.sort_by.push_back({.expr = key});
  query.sort_by.append_range(window.order_by);
  return query;
}

}  // namespace

Result<ast::QueryPtr> ParsePartitionedFunction(TokenCursor& in, const ast::TableName& name, ast::FromPtr input) {
  const NodeMaker make{name.position};
  ast::Window window;
  TRY(ParsePartitioning(in, window));
  ast::Query query;
  if (std::ranges::contains(kPassingFunctions, name.name)) {
    query = PassingQuery(make, std::move(input), window);
  } else if (name.name == "matchpath") {
    TRY_ASSIGN(const std::vector<ast::Expr> args, in.List(ParseNamedArgument));
    TRY_ASSIGN(query, MatchPathQuery(make, std::move(input), window, args));
  } else {
    return FailAt(name.position, Code::kUnsupported, "the partitioned table function {} is not supported", name.name);
  }
  TRY(in.Expect(")"));
  return std::make_shared<const ast::Query>(std::move(query));
}

}  // namespace skep::hiveql

#include "pig/parser/parser.h"

#include "common/text.h"
#include "pig/parser/grammar.h"
#include "pig/parser/lexer.h"

namespace skep::pig {
namespace {

using Node = decltype(ast::Statement::node);

bool SeesEnd(const TokenCursor& cursor) { return cursor.Sees(";") || cursor.Peek().kind == Token::Kind::kEnd; }

Result<std::string> ParseAlias(TokenCursor& cursor) {
  return ParseIdentifier(cursor, "an alias").transform([](ast::Name name) { return std::move(name.text); });
}

// A string, or else the tokens up to the next blank, comma or parenthesis, as they are spelled.
Result<std::string> ParseWord(TokenCursor& cursor, std::string_view what) {
  const auto ends = [&] { return SeesEnd(cursor) || cursor.Sees(",") || cursor.Sees(")") || cursor.Sees("="); };
  if (cursor.Peek().kind == Token::Kind::kString) return cursor.Next().text;
  if (ends()) return cursor.Expected(what);
  const Position start = cursor.position();
  size_t end = cursor.Next().end;
  while (!ends() && cursor.position().offset == end) end = cursor.Next().end;
  return std::string(cursor.TextSince(start));
}

// It goes back into a script, so a string keeps its escapes.
Result<std::string> ParseMacroArgument(TokenCursor& cursor) {
  if (cursor.Peek().kind != Token::Kind::kString) return ParseWord(cursor, "an alias, a number or a string");
  const Position start = cursor.Next().position;
  const std::string_view quoted = cursor.TextSince(start);
  return std::string(quoted.substr(1, quoted.size() - 2));
}

Result<Node> ParseMacroCall(TokenCursor& cursor, std::vector<std::string> results) {
  ast::CallMacro call{.results = std::move(results)};
  TRY_ASSIGN(call.name, ParseAlias(cursor));
  if (!cursor.Accept("( )")) {
    TRY_ASSIGN(call.args, cursor.ParenthesizedList(ParseMacroArgument));
  }
  return call;
}

Result<ast::DefineMacro::Parameter> ParseMacroParameter(TokenCursor& cursor) {
  ast::DefineMacro::Parameter parameter;
  TRY_ASSIGN(parameter.name, ParseAlias(cursor));
  if (cursor.Accept("=")) {
    TRY_ASSIGN(parameter.fallback, ParseMacroArgument(cursor));
  }
  return parameter;
}

Result<Node> ParseMacro(TokenCursor& cursor, std::string name) {
  ast::DefineMacro macro{.name = std::move(name)};
  if (!cursor.Accept("( )")) {
    TRY_ASSIGN(macro.parameters, cursor.ParenthesizedList(ParseMacroParameter));
  }
  TRY(cursor.Expect("returns"));
  if (!cursor.Accept("void")) {
    TRY_ASSIGN(macro.results, cursor.List(ParseAlias));
  }
  const Position open = cursor.position();
  TRY(cursor.Expect("{"));
  for (int depth = 1; depth > 0; cursor.Next()) {
    if (cursor.Peek().kind == Token::Kind::kEnd) return FailAt(open, Code::kInvalidArgument, "this {{ is never closed");
    depth += static_cast<int>(cursor.Sees("{")) - static_cast<int>(cursor.Sees("}"));
  }
  const std::string_view block = cursor.TextSince(open);
  macro.body = block.substr(1, block.size() - 2);
  macro.body_start = {.line = open.line, .column = open.column + 1};
  return macro;
}

Result<void> ParseChannel(TokenCursor& cursor, std::string_view channel, ast::Function& format) {
  if (!cursor.Accept(channel)) return cursor.Unsupported("streaming through a file");
  if (cursor.Accept("using")) {
    TRY_ASSIGN(format, ParseFunction(cursor));
  }
  return cursor.Expect(")");
}

Result<ast::Command> ParseCommandWithClauses(TokenCursor& cursor) {
  ast::Command command = ParseCommand(cursor);
  while (!SeesEnd(cursor)) {
    if (cursor.Accept("input (")) {
      TRY(ParseChannel(cursor, "stdin", command.input));
    } else if (cursor.Accept("output (")) {
      TRY(ParseChannel(cursor, "stdout", command.output));
    } else if (cursor.Accept("ship")) {
      TRY_ASSIGN(const auto paths, cursor.ParenthesizedList([](TokenCursor& c) { return c.ExpectString("a path"); }));
      command.shipped.append_range(paths);
    } else if (cursor.Sees("cache") || cursor.Sees("stderr")) {
      return cursor.Unsupported(Format("the {} clause", ToUpper(cursor.Peek().text)));
    } else {
      return cursor.Expected("INPUT, OUTPUT or SHIP");
    }
  }
  return command;
}

Result<Node> ParseDefine(TokenCursor& cursor) {
  ast::Define define;
  TRY_ASSIGN(define.alias, ParseAlias(cursor));
  if (cursor.Sees("(")) return ParseMacro(cursor, std::move(define.alias));
  if (cursor.Peek().kind == Token::Kind::kQuotedName) {
    TRY_ASSIGN(define.meaning, ParseCommandWithClauses(cursor));
  } else {
    TRY_ASSIGN(define.meaning, ParseFunction(cursor));
  }
  return define;
}

Result<Node> ParseSplit(TokenCursor& cursor) {
  ast::Split split;
  TRY_ASSIGN(split.input, ParseInput(cursor));
  TRY(cursor.Expect("into"));
  std::vector<ast::Expr> conditions;
  std::optional<ast::Name> otherwise;
  bool takes_nulls = false;
  do {
    TRY_ASSIGN(ast::Name alias, ParseIdentifier(cursor, "an alias"));
    if (!otherwise && cursor.Accept("otherwise")) {
      otherwise = std::move(alias);
      takes_nulls = cursor.Accept("all");
      continue;
    }
    TRY(cursor.Expect("if"));
    TRY_ASSIGN(conditions.emplace_back(), ParseExpression(cursor));
    split.branches.emplace_back(std::move(alias), conditions.back());
  } while (cursor.Accept(","));
  if (!otherwise) return split;
  if (conditions.empty()) return cursor.Expected("',' and a branch with IF");
  TRY_ASSIGN(ast::Expr any, MakeOperator(otherwise->position, "or", std::move(conditions)));
  TRY_ASSIGN(ast::Expr none, MakeOperator(otherwise->position, takes_nulls ? "isnottrue" : "not", {std::move(any)}));
  split.branches.emplace_back(*std::move(otherwise), std::move(none));
  return split;
}

Result<Node> ParseStore(TokenCursor& cursor) {
  ast::Store store;
  TRY_ASSIGN(store.input, ParseInput(cursor));
  TRY(cursor.Expect("into"));
  TRY_ASSIGN(store.path, cursor.ExpectString("a path in quotes"));
  TRY_ASSIGN(store.storer, ParseUsing(cursor));
  return store;
}

Result<Node> ParseShow(TokenCursor& cursor, ast::Show::What what) {
  if (cursor.Sees("-")) return cursor.Unsupported(Format("the option -{}", cursor.Peek(1).text));
  ast::Show show{.what = what, .input = {.alias = {.text = "@", .position = cursor.position()}}};
  if (!SeesEnd(cursor)) {
    TRY_ASSIGN(show.input, ParseInput(cursor));
  }
  return show;
}

Result<Node> ParseRegister(TokenCursor& cursor) {
  ast::Register library;
  TRY_ASSIGN(library.path, ParseWord(cursor, "a path"));
  if (cursor.Sees("using")) {
    return FailAt(cursor.position(), Code::kUnsupported, "functions in {} are not supported; STREAM runs any program",
                  cursor.Peek(1).text);
  }
  if (cursor.Accept("as")) {
    TRY_ASSIGN(library.prefix, ParseAlias(cursor));
  }
  return library;
}

Result<Node> ParseSet(TokenCursor& cursor) {
  ast::Set set;
  TRY_ASSIGN(set.name, ParseWord(cursor, "a setting's name"));
  cursor.Accept("=");
  if (SeesEnd(cursor)) return set;
  TRY_ASSIGN(set.value, ParseWord(cursor, "a value"));
  return set;
}

Result<Node> ParseAssignment(TokenCursor& cursor) {
  TRY_ASSIGN(std::vector<std::string> aliases, cursor.List(ParseAlias));
  TRY(cursor.Expect("="));
  const bool calls = SeesIdentifier(cursor) && cursor.Sees("(", 1) && !SeesOperation(cursor);
  if (calls || aliases.size() > 1) return ParseMacroCall(cursor, std::move(aliases));
  if (cursor.Accept("store")) return ParseStore(cursor);
  TRY_ASSIGN(ast::Operation operation, ParseOperation(cursor));
  return ast::Assign{.alias = std::move(aliases[0]), .operation = std::move(operation)};
}

Result<Node> ParseNode(TokenCursor& cursor) {
  using What = ast::Show::What;
  if (cursor.Sees("=", 1) || cursor.Sees(",", 1)) return ParseAssignment(cursor);
  if (cursor.Accept("store")) return ParseStore(cursor);
  if (cursor.Accept("dump")) return ParseShow(cursor, What::kRows);
  if (cursor.Accept("describe")) return ParseShow(cursor, What::kSchema);
  if (cursor.Accept("explain")) return ParseShow(cursor, What::kPlan);
  if (cursor.Accept("split")) return ParseSplit(cursor);
  if (cursor.Accept("define")) return ParseDefine(cursor);
  if (cursor.Accept("register")) return ParseRegister(cursor);
  if (cursor.Accept("set")) return ParseSet(cursor);
  if (cursor.Accept("aliases")) return ast::ListAliases();
  if (cursor.Accept("sql")) {
    TRY_ASSIGN(std::string text, cursor.ExpectString("a statement"));
    return ast::Sql{std::move(text)};
  }
  if (cursor.Sees("illustrate")) return cursor.Unsupported("ILLUSTRATE");
  if (cursor.Accept("=>") || SeesOperation(cursor)) {
    TRY_ASSIGN(ast::Operation operation, ParseOperation(cursor));
    // An assertion checks the rows whenever its relation is used from now on.
    std::string alias = std::holds_alternative<ast::Assert>(operation.op) ? operation.inputs[0].alias.text : "@";
    return ast::Assign{.alias = std::move(alias), .operation = std::move(operation)};
  }
  if (SeesIdentifier(cursor) && cursor.Sees("(", 1)) return ParseMacroCall(cursor, {});
  return cursor.Expected("a statement, such as `alias = LOAD ...`, DUMP or STORE");
}

}  // namespace

Result<std::vector<ast::Statement>> Parse(std::string_view text, Position start) {
  TRY_ASSIGN(std::vector<Token> tokens, pig::Tokenize(text, start));
  TokenCursor cursor(text, std::move(tokens));
  std::vector<ast::Statement> statements;
  while (cursor.Peek().kind != Token::Kind::kEnd) {
    if (cursor.Accept(";")) continue;
    const Position position = cursor.position();
    TRY_ASSIGN(Node node, ParseNode(cursor));
    if (!SeesEnd(cursor) && !cursor.TextSince(position).ends_with('}')) return cursor.Expected("';'");
    statements.push_back({.node = std::move(node), .position = position});
  }
  return statements;
}

}  // namespace skep::pig

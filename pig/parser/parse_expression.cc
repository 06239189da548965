#include <algorithm>
#include <array>

#include "common/text.h"
#include "pig/parser/grammar.h"

namespace skep::pig {
namespace {

using ast::Expr;
using Form = Expr::Form;

constexpr int kMaxHeight = 400;

struct Spelling {
  std::string_view written;
  std::string_view name;
};

constexpr auto kComparisons = std::to_array<Spelling>({{"==", "=="},
                                                       {"eq", "=="},
                                                       {"!=", "!="},
                                                       {"neq", "!="},
                                                       {"<", "<"},
                                                       {"lt", "<"},
                                                       {"<=", "<="},
                                                       {"lte", "<="},
                                                       {">", ">"},
                                                       {"gt", ">"},
                                                       {">=", ">="},
                                                       {"gte", ">="},
                                                       {"matches", "matches"}});

// An initializer list would copy the subtrees.
template <typename... Parts>
std::vector<Expr> Operands(Parts... parts) {
  std::vector<Expr> args;
  (args.push_back(std::move(parts)), ...);
  return args;
}

Result<Expr> MakeTree(Form form, const Position& position, std::string_view text, std::vector<Expr> args) {
  Expr expr{.form = form, .position = position, .text = std::string(text), .args = std::move(args)};
  for (const Expr& arg : expr.args) expr.height = std::max(expr.height, arg.height + 1);
  if (expr.height <= kMaxHeight) return expr;
  return FailAt(position, Code::kLimitExceeded, "the expression is more than {} levels deep", kMaxHeight);
}

Expr MakeConstant(const Position& position, Kind kind, std::string text) {
  return {.form = Form::kLiteral, .position = position, .text = std::move(text), .type = {.kind = kind}};
}

Expr ParseNumber(TokenCursor& cursor, std::string_view sign) {
  constexpr auto kSuffixes = std::to_array<std::pair<std::string_view, Kind>>(
      {{"bd", Kind::kBigDecimal}, {"bi", Kind::kBigInteger}, {"l", Kind::kLong}, {"f", Kind::kFloat}});
  const Token& token = cursor.Next();
  const std::string text = std::string(sign) + token.text;
  for (const auto& [suffix, kind] : kSuffixes) {
    if (text.ends_with(suffix)) return MakeConstant(token.position, kind, text.substr(0, text.size() - suffix.size()));
  }
  if (text.find_first_of(".e") != std::string::npos) return MakeConstant(token.position, Kind::kDouble, text);
  return MakeConstant(token.position, std::in_range<int32_t>(ParseInt(text).value_or(0)) ? Kind::kInt : Kind::kLong,
                      text);
}

bool SeesColumn(const TokenCursor& cursor) {
  return SeesIdentifier(cursor) || (cursor.Peek().kind == Token::Kind::kWord && cursor.Peek().text.starts_with('$'));
}

Result<Expr> ParseColumn(TokenCursor& cursor) {
  if (!SeesColumn(cursor)) return cursor.Expected("a field");
  if (SeesIdentifier(cursor)) {
    TRY_ASSIGN(ast::Name name, ParseIdentifier(cursor, "a field"));
    return Expr{.form = Form::kName, .position = name.position, .text = std::move(name.text)};
  }
  const std::optional<int64_t> index = ParseInt(std::string_view(cursor.Peek().text).substr(1));
  if (!index || !std::in_range<int32_t>(*index + 1)) return cursor.Expected("a position such as $0");
  return Expr{.form = Form::kPosition, .position = cursor.Next().position, .index = static_cast<int>(*index)};
}

// Up to and with `close`.
Result<std::vector<Expr>> ParseArguments(TokenCursor& cursor, std::string_view close) {
  if (cursor.Accept(close)) return {};
  TRY_ASSIGN(std::vector<Expr> args, cursor.List(ParseExpressionOrRange));
  if (!cursor.Accept(close)) return cursor.Expected(Format("',' or '{}'", close));
  return args;
}

Result<Expr> ParseCase(TokenCursor& cursor, const Position& position) {
  std::optional<Expr> subject;
  if (!cursor.Sees("when")) {
    TRY_ASSIGN(subject, ParseExpression(cursor));
  }
  std::vector<Expr> args;
  do {
    const Position when = cursor.position();
    TRY(cursor.Expect("when"));
    TRY_ASSIGN(Expr test, ParseExpression(cursor));
    TRY_ASSIGN(args.emplace_back(), subject ? MakeOperator(when, "==", Operands(*subject, std::move(test))) : test);
    TRY(cursor.Expect("then"));
    TRY_ASSIGN(args.emplace_back(), ParseExpression(cursor));
  } while (cursor.Sees("when"));
  TRY_ASSIGN(args.emplace_back(), cursor.Accept("else") ? ParseExpression(cursor) : Expr{.position = position});
  TRY(cursor.Expect("end"));
  return MakeOperator(position, "?", std::move(args));
}

// `['a'#1, 'b'#2]` or `['a', 1, 'b', 2]`, after the bracket.
Result<Expr> ParseMap(TokenCursor& cursor, const Position& position) {
  std::vector<Expr> args;
  for (bool more = !cursor.Sees("]"); more; more = cursor.Accept(",")) {
    if (cursor.Peek().kind == Token::Kind::kString && cursor.Sees("#", 1)) {
      args.push_back(MakeConstant(position, Kind::kChars, cursor.Next().text));
      cursor.Next();
    }
    TRY_ASSIGN(args.emplace_back(), ParseExpression(cursor));
  }
  TRY(cursor.Expect("]"));
  return MakeTree(Form::kCall, position, "TOMAP", std::move(args));
}

// The number of tokens in the dotted name of a function that is called here; otherwise zero.
size_t CalledNameLength(const TokenCursor& cursor) {
  size_t length = 1;
  while (cursor.Sees(".", length) && cursor.Peek(length + 1).kind == Token::Kind::kWord) length += 2;
  return SeesIdentifier(cursor) && cursor.Sees("(", length) ? length : 0;
}

Result<Expr> ParsePrimary(TokenCursor& cursor) {
  const Position position = cursor.position();
  if (cursor.Peek().kind == Token::Kind::kNumber) return ParseNumber(cursor, "");
  if (cursor.Peek().kind == Token::Kind::kString) return MakeConstant(position, Kind::kChars, cursor.Next().text);
  if (cursor.Sees("true") || cursor.Sees("false")) return MakeConstant(position, Kind::kBoolean, cursor.Next().text);
  if (cursor.Accept("null")) return Expr{.position = position};
  if (cursor.Accept("case")) return ParseCase(cursor, position);
  if (cursor.Accept("[")) return ParseMap(cursor, position);
  if (cursor.Accept("{")) {
    TRY_ASSIGN(std::vector<Expr> args, ParseArguments(cursor, "}"));
    // In `{('a'), ('b')}` the parentheses make tuples, as TOBAG does anyway.
    return MakeTree(Form::kCall, position, "TOBAG", std::move(args));
  }
  if (cursor.Accept("(")) {
    TRY_ASSIGN(std::vector<Expr> args, ParseArguments(cursor, ")"));
    if (args.size() == 1 && args[0].form != Form::kRange) return std::move(args[0]);
    return MakeTree(Form::kCall, position, "TOTUPLE", std::move(args));
  }
  if (cursor.Sees("flatten (")) {
    return FailAt(position, Code::kInvalidArgument, "FLATTEN must be a whole item of GENERATE");
  }
  if (CalledNameLength(cursor) > 0) {
    TRY_ASSIGN(const std::string name, ParseDottedName(cursor, "a function"));
    cursor.Next();
    TRY_ASSIGN(std::vector<Expr> args, ParseArguments(cursor, ")"));
    return MakeTree(Form::kCall, position, name, std::move(args));
  }
  if (cursor.Sees("\"")) return FailAt(position, Code::kInvalidArgument, "a string takes single quotes");
  return SeesColumn(cursor) ? ParseColumn(cursor) : cursor.Expected("an expression");
}

Result<Expr> ParsePostfix(TokenCursor& cursor) {
  TRY_ASSIGN(Expr expr, ParsePrimary(cursor));
  while (true) {
    const Position position = cursor.position();
    if (cursor.Accept("#")) {
      TRY_ASSIGN(const std::string key, cursor.ExpectString("a key in quotes"));
      TRY_ASSIGN(expr, MakeTree(Form::kLookup, position, key, Operands(std::move(expr))));
    } else if (cursor.Accept(".")) {
      TRY_ASSIGN(std::vector<Expr> args, cursor.Sees("(") ? cursor.ParenthesizedList(ParseColumn)
                                                          : ParseColumn(cursor).transform(Operands<Expr>));
      args.insert(args.begin(), std::move(expr));
      TRY_ASSIGN(expr, MakeTree(Form::kProject, position, "", std::move(args)));
    } else {
      return expr;
    }
  }
}

bool SeesCast(const TokenCursor& cursor) {
  if (!cursor.Sees("(") || cursor.Peek(1).kind != Token::Kind::kWord) return false;
  const std::optional<Kind> kind = KindNamed(cursor.Peek(1).text);
  return kind && (*kind < Kind::kTuple ? cursor.Sees(")", 2)
                                       : cursor.Sees("(", 2) || cursor.Sees("{", 2) || cursor.Sees("[", 2));
}

Result<Expr> ParseUnary(TokenCursor& cursor) {
  const Position position = cursor.position();
  const auto parse_operand = [&] { return cursor.Nested([&] { return ParseUnary(cursor); }); };
  if (cursor.Accept("-")) {
    if (cursor.Peek().kind == Token::Kind::kNumber) return ParseNumber(cursor, "-");
    TRY_ASSIGN(Expr operand, parse_operand());
    return MakeOperator(position, "negative", Operands(std::move(operand)));
  }
  if (!SeesCast(cursor)) return ParsePostfix(cursor);
  cursor.Next();
  TRY_ASSIGN(Field type, ParseType(cursor));
  TRY(cursor.Expect(")"));
  TRY_ASSIGN(Expr operand, parse_operand());
  TRY_ASSIGN(Expr cast, MakeTree(Form::kCast, position, "", Operands(std::move(operand))));
  cast.type = std::move(type);
  return cast;
}

// Operands with any of the one-character `symbols` between them, applied from the left.
Result<Expr> ParseArithmetic(TokenCursor& cursor, std::string_view symbols, Result<Expr> (*parse)(TokenCursor&)) {
  TRY_ASSIGN(Expr left, parse(cursor));
  while (cursor.Peek().kind == Token::Kind::kSymbol && symbols.contains(cursor.Peek().text)) {
    const Token& symbol = cursor.Next();
    TRY_ASSIGN(Expr right, parse(cursor));
    TRY_ASSIGN(left, MakeOperator(symbol.position, symbol.text, Operands(std::move(left), std::move(right))));
  }
  return left;
}

Result<Expr> ParseProduct(TokenCursor& cursor) { return ParseArithmetic(cursor, "*/%", ParseUnary); }
Result<Expr> ParseSum(TokenCursor& cursor) { return ParseArithmetic(cursor, "+-", ParseProduct); }

Result<Expr> ParseComparison(TokenCursor& cursor) {
  TRY_ASSIGN(Expr left, ParseSum(cursor));
  const Position position = cursor.position();
  if (cursor.Accept("is null")) return MakeOperator(position, "isnull", Operands(std::move(left)));
  if (cursor.Accept("is not null")) return MakeOperator(position, "isnotnull", Operands(std::move(left)));
  if (cursor.Accept("in")) {
    TRY_ASSIGN(std::vector<Expr> args, cursor.ParenthesizedList(ParseExpression));
    args.insert(args.begin(), std::move(left));
    return MakeOperator(position, "in", std::move(args));
  }
  if (cursor.Sees("=")) return FailAt(position, Code::kInvalidArgument, "a comparison is written ==");
  for (const auto& [written, name] : kComparisons) {
    if (!cursor.Accept(written)) continue;
    TRY_ASSIGN(Expr right, ParseSum(cursor));
    return MakeOperator(position, name, Operands(std::move(left), std::move(right)));
  }
  return left;
}

Result<Expr> ParseNot(TokenCursor& cursor) {
  const Position position = cursor.position();
  if (!cursor.Accept("not")) return ParseComparison(cursor);
  TRY_ASSIGN(Expr operand, cursor.Nested([&] { return ParseNot(cursor); }));
  return MakeOperator(position, "not", Operands(std::move(operand)));
}

Result<Expr> ParseChain(TokenCursor& cursor, std::string_view word, Result<Expr> (*parse)(TokenCursor&)) {
  const Position position = cursor.position();
  std::vector<Expr> args;
  do {
    TRY_ASSIGN(args.emplace_back(), parse(cursor));
  } while (cursor.Accept(word));
  return args.size() == 1 ? std::move(args[0]) : MakeOperator(position, word, std::move(args));
}

Result<Expr> ParseAnd(TokenCursor& cursor) { return ParseChain(cursor, "and", ParseNot); }

Result<Expr> ParseChoice(TokenCursor& cursor) {
  TRY_ASSIGN(Expr condition, ParseChain(cursor, "or", ParseAnd));
  const Position position = cursor.position();
  if (!cursor.Accept("?")) return condition;
  TRY_ASSIGN(Expr chosen, ParseExpression(cursor));
  TRY(cursor.Expect(":"));
  TRY_ASSIGN(Expr other, ParseExpression(cursor));
  return MakeOperator(position, "?", Operands(std::move(condition), std::move(chosen), std::move(other)));
}

}  // namespace

Result<Expr> MakeOperator(const Position& position, std::string_view name, std::vector<Expr> args) {
  return MakeTree(Form::kOperator, position, name, std::move(args));
}

Result<Expr> ParseExpression(TokenCursor& cursor) {
  return cursor.Nested([&] { return ParseChoice(cursor); });
}

Result<Expr> ParseExpressionOrRange(TokenCursor& cursor) {
  const Position position = cursor.position();
  std::vector<Expr> ends(2);
  if (cursor.Accept("*")) return MakeTree(Form::kRange, position, "", std::move(ends));
  if (!cursor.Sees("..")) {
    if (!cursor.Sees("..", 1)) return ParseExpression(cursor);
    TRY_ASSIGN(ends[0], ParseColumn(cursor));
  }
  cursor.Next();
  const bool clause_follows = cursor.Sees("asc") || cursor.Sees("desc") || cursor.Sees("parallel");
  if (SeesColumn(cursor) && !clause_follows) {
    TRY_ASSIGN(ends[1], ParseColumn(cursor));
  }
  return MakeTree(Form::kRange, position, "", std::move(ends));
}

}  // namespace skep::pig

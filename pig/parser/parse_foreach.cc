// GENERATE, and the block that may stand before it.

#include "pig/parser/grammar.h"

namespace skep::pig {
namespace {

constexpr size_t kMaxNestedStatements = 200;

Result<ast::Item> ParseItem(TokenCursor& cursor) {
  ast::Item item{.flatten = cursor.Accept("flatten (")};
  TRY_ASSIGN(item.value, item.flatten ? ParseExpression(cursor) : ParseExpressionOrRange(cursor));
  if (item.flatten) TRY(cursor.Expect(")"));
  if (cursor.Accept("as")) {
    TRY_ASSIGN(item.schema, ParseSchema(cursor));
  }
  return item;
}

Result<ast::NestedStatement> ParseNestedStatement(TokenCursor& cursor) {
  if (!cursor.Sees("=", 1)) return cursor.Expected("an assignment or GENERATE");
  ast::NestedStatement statement;
  TRY_ASSIGN(statement.alias, ParseIdentifier(cursor, "an alias"));
  cursor.Next();
  if (cursor.Sees("cross")) return cursor.Unsupported("CROSS inside FOREACH");
  std::string word;
  for (const std::string_view known : {"filter", "limit", "distinct", "order", "foreach"}) {
    if (word.empty() && cursor.Accept(known)) word = known;
  }
  TRY_ASSIGN(statement.value, ParseExpression(cursor));
  if (word == "filter") {
    TRY(cursor.Expect("by"));
    TRY_ASSIGN(statement.op.emplace<ast::Filter>().condition, ParseExpression(cursor));
  } else if (word == "limit") {
    TRY_ASSIGN(statement.op.emplace<ast::Limit>().count, ParseExpression(cursor));
  } else if (word == "distinct") {
    statement.op = ast::Distinct();
  } else if (word == "order") {
    TRY_ASSIGN(statement.op.emplace<ast::Order>().keys, ParseSortKeys(cursor));
  } else if (word == "foreach") {
    TRY(cursor.Expect("generate"));
    TRY_ASSIGN(std::vector<ast::Item> items, cursor.List(ParseItem));
    statement.op = ast::Foreach{.items = std::move(items)};
  }
  TRY(cursor.Expect(";"));
  return statement;
}

Result<ast::SortKey> ParseSortKey(TokenCursor& cursor) {
  const bool enclosed = cursor.Accept("(");
  TRY_ASSIGN(ast::Expr value, ParseExpressionOrRange(cursor));
  const bool closed = enclosed && cursor.Accept(")");
  const bool descending = !cursor.Accept("asc") && cursor.Accept("desc");
  if (enclosed && !closed) TRY(cursor.Expect(")"));
  return ast::SortKey{.value = std::move(value), .descending = descending};
}

}  // namespace

Result<ast::Foreach> ParseForeachBody(TokenCursor& cursor) {
  ast::Foreach foreach;
  const bool has_block = cursor.Accept("{");
  while (has_block && !cursor.Sees("generate")) {
    if (foreach.block.size() == kMaxNestedStatements) {
      return FailAt(cursor.position(), Code::kLimitExceeded, "a block has at most {} statements", kMaxNestedStatements);
    }
    TRY_ASSIGN(foreach.block.emplace_back(), ParseNestedStatement(cursor));
  }
  TRY(cursor.Expect("generate"));
  TRY_ASSIGN(foreach.items, cursor.List(ParseItem));
  if (has_block) {
    cursor.Accept(";");
    TRY(cursor.Expect("}"));
  }
  return foreach;
}

Result<std::vector<ast::SortKey>> ParseSortKeys(TokenCursor& cursor) {
  TRY(cursor.Expect("by"));
  TRY_ASSIGN(std::vector<ast::SortKey> keys, cursor.List(ParseSortKey));
  if (cursor.Sees("using")) return cursor.Unsupported("sorting with a Java comparator");
  return keys;
}

}  // namespace skep::pig

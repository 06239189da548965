// The parts of the parser that its files share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "hiveql/parser/token_cursor.h"
#include "pig/parser/ast.h"

namespace skep::pig {

using hiveql::Token;
using hiveql::TokenCursor;

// Whether a token is a word that can name a field or a relation.
bool SeesIdentifier(const TokenCursor& cursor, size_t ahead = 0);
// As it is spelled.
Result<ast::Name> ParseIdentifier(TokenCursor& cursor, std::string_view what);
// Such as org.apache.pig.builtin.PigStorage.
Result<std::string> ParseDottedName(TokenCursor& cursor, std::string_view what);

Result<Field> ParseType(TokenCursor& cursor);
// What follows AS.
Result<std::vector<Field>> ParseSchema(TokenCursor& cursor);

Result<ast::Expr> ParseExpression(TokenCursor& cursor);
// Also takes `*` and `a .. b`.
Result<ast::Expr> ParseExpressionOrRange(TokenCursor& cursor);
Result<ast::Expr> MakeOperator(const Position& position, std::string_view name, std::vector<ast::Expr> args);

Result<ast::Function> ParseFunction(TokenCursor& cursor);
// The function after USING, or else PigStorage.
Result<ast::Function> ParseUsing(TokenCursor& cursor);
// A command in backquotes, without clauses.
ast::Command ParseCommand(TokenCursor& cursor);

bool SeesOperation(const TokenCursor& cursor);
Result<ast::Operation> ParseOperation(TokenCursor& cursor);
Result<ast::Input> ParseInput(TokenCursor& cursor);

// These follow the input of their operator.
Result<ast::Foreach> ParseForeachBody(TokenCursor& cursor);
Result<std::vector<ast::SortKey>> ParseSortKeys(TokenCursor& cursor);

}  // namespace skep::pig

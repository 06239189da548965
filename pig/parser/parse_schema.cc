// Names, types and schemas.

#include <algorithm>
#include <array>
#include <set>

#include "pig/parser/grammar.h"

namespace skep::pig {
namespace {

// Pig reserves many more, but only these would be ambiguous.
constexpr auto kReserved =
    std::to_array<std::string_view>({"and", "as", "by", "case", "else", "false", "generate", "if", "in", "into", "is",
                                     "matches", "not", "null", "or", "then", "true", "using", "when"});

Result<Field> ParseField(TokenCursor& cursor) {
  const bool unnamed = !SeesIdentifier(cursor) || (KindNamed(cursor.Peek().text) && !cursor.Sees(":", 1));
  if (unnamed) return ParseType(cursor);
  TRY_ASSIGN(ast::Name name, ParseIdentifier(cursor, "a field's name"));
  TRY_ASSIGN(Field field, cursor.Accept(":") ? ParseType(cursor) : Field());
  field.name = std::move(name.text);
  return field;
}

Result<std::vector<Field>> ParseFieldList(TokenCursor& cursor) {
  if (cursor.Accept("( )")) return {};
  const Position position = cursor.position();
  TRY_ASSIGN(std::vector<Field> fields, cursor.ParenthesizedList(ParseField));
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    if (field.name.empty() || names.insert(field.name).second) continue;
    return FailAt(position, Code::kInvalidArgument, "the schema names {} twice", field.name);
  }
  return fields;
}

Result<Field> ParseBagType(TokenCursor& cursor) {
  Field bag{.kind = Kind::kBag};
  TRY(cursor.Expect("{"));
  if (cursor.Accept("}")) return bag;
  if (cursor.Sees(":", 1)) {
    TRY_ASSIGN(ast::Name name, ParseIdentifier(cursor, "a name for the bag's tuples"));
    bag.tuple_name = std::move(name.text);
    cursor.Next();
  }
  cursor.Accept("tuple");
  TRY_ASSIGN(bag.fields, ParseFieldList(cursor));
  TRY(cursor.Expect("}"));
  return bag;
}

Result<Field> ParseTypeHere(TokenCursor& cursor) {
  if (cursor.Accept("bag") || cursor.Sees("{")) return ParseBagType(cursor);
  if (cursor.Accept("tuple") || cursor.Sees("(")) {
    TRY_ASSIGN(std::vector<Field> fields, ParseFieldList(cursor));
    return Field{.kind = Kind::kTuple, .fields = std::move(fields)};
  }
  if (cursor.Accept("map") || cursor.Sees("[")) {
    TRY(cursor.Expect("["));
    TRY_ASSIGN(Field value, cursor.Sees("]") ? Field() : ParseField(cursor));
    TRY(cursor.Expect("]"));
    value.name.clear();
    return Field{.kind = Kind::kMap, .fields = {std::move(value)}};
  }
  const std::optional<Kind> kind = KindNamed(cursor.Peek().text);
  if (!kind || cursor.Peek().kind != Token::Kind::kWord) {
    return cursor.Expected("a type, such as int, long, double, chararray, tuple, bag or map");
  }
  cursor.Next();
  return Field{.kind = *kind};
}

}  // namespace

bool SeesIdentifier(const TokenCursor& cursor, size_t ahead) {
  const Token& token = cursor.Peek(ahead);
  return token.kind == Token::Kind::kWord && !token.text.starts_with('$') &&
         !std::ranges::contains(kReserved, token.text);
}

Result<ast::Name> ParseIdentifier(TokenCursor& cursor, std::string_view what) {
  if (!SeesIdentifier(cursor)) return cursor.Expected(what);
  const Position position = cursor.Next().position;
  return ast::Name{.text = std::string(cursor.TextSince(position)), .position = position};
}

Result<std::string> ParseDottedName(TokenCursor& cursor, std::string_view what) {
  TRY_ASSIGN(ast::Name name, ParseIdentifier(cursor, what));
  while (cursor.Sees(".") && cursor.Peek(1).kind == Token::Kind::kWord) {
    cursor.Next();
    const Position part = cursor.Next().position;
    name.text.append(".").append(cursor.TextSince(part));
  }
  return std::move(name.text);
}

Result<Field> ParseType(TokenCursor& cursor) {
  return cursor.Nested([&] { return ParseTypeHere(cursor); });
}

Result<std::vector<Field>> ParseSchema(TokenCursor& cursor) {
  if (cursor.Sees("(")) return ParseFieldList(cursor);
  TRY_ASSIGN(Field field, ParseField(cursor));
  return std::vector{std::move(field)};
}

}  // namespace skep::pig

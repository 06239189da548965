#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "hiveql/parser/grammar.h"

namespace skep::hiveql {
namespace {

using warehouse::Type;
using warehouse::TypeKind;

// The narrowest DECIMAL that holds a number exactly. Like Hive, it counts neither leading nor trailing zeros.
std::optional<Type> DecimalTypeOf(std::string_view number) {
  int16_t exponent = 0;
  if (const size_t e = number.find('e'); e != std::string_view::npos) {
    int32_t wide = 0;
    if (!absl::SimpleAtoi(number.substr(e + 1), &wide) || !std::in_range<int16_t>(wide)) return std::nullopt;
    exponent = static_cast<int16_t>(wide);
    number = number.substr(0, e);
  }
  std::string digits(number);
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return Type::Decimal(1, 0);
  const int64_t shifted_point = static_cast<int64_t>(point) + exponent;
  const int64_t whole = std::max<int64_t>(shifted_point - static_cast<int64_t>(first), 0);
  const int64_t scale = std::max<int64_t>(static_cast<int64_t>(digits.find_last_not_of('0')) + 1 - shifted_point, 0);
  if (whole + scale > warehouse::kMaxDecimalPrecision) return std::nullopt;
  return Type::Decimal(static_cast<int>(whole + scale), static_cast<int>(scale));
}

// Removes the suffix from `number`. Empty if the number does not fit the type that its suffix names.
std::optional<Type> TakeNumberType(std::string_view& number) {
  if (absl::ConsumeSuffix(&number, "bd")) return DecimalTypeOf(number);
  if (absl::ConsumeSuffix(&number, "d") || number.contains('e')) return Type(TypeKind::kDouble);
  int64_t value = 0;
  const auto fits = [&](int64_t most) { return absl::SimpleAtoi(number, &value) && value <= most; };
  const auto integer = [&](TypeKind kind, int64_t most) {
    return fits(most) ? std::optional(Type(kind)) : std::nullopt;
  };
  if (absl::ConsumeSuffix(&number, "y")) return integer(TypeKind::kTinyInt, INT8_MAX);
  if (absl::ConsumeSuffix(&number, "s")) return integer(TypeKind::kSmallInt, INT16_MAX);
  if (absl::ConsumeSuffix(&number, "l")) return integer(TypeKind::kBigInt, INT64_MAX);
  if (fits(INT32_MAX)) return Type(TypeKind::kInt);
  if (fits(INT64_MAX)) return Type(TypeKind::kBigInt);
  return DecimalTypeOf(number).value_or(Type(TypeKind::kDouble));
}

}  // namespace

Result<ast::Expr> ParseNumber(TokenCursor& in) {
  const Token& token = in.Next();
  std::string_view number = token.text;
  const std::optional<Type> type = TakeNumberType(number);
  if (!type) return FailAt(token.position, Code::kInvalidArgument, "{} is out of range for its suffix", number);
  TRY_ASSIGN(ast::Expr literal, MakeNode(ast::Expr::Kind::kLiteral, std::string(number), {}, token.position));
  literal.type = std::make_shared<const Type>(*type);
  return literal;
}

Result<std::string> ParseConstantText(TokenCursor& in) {
  if (in.Sees("true") || in.Sees("false")) return in.Next().text;
  if (in.Accept("date") || in.Accept("timestamp") || in.Peek().kind == Token::Kind::kString) {
    return in.ExpectString("a value");
  }
  const std::string sign = in.Accept("-") ? "-" : "";
  if (in.Peek().kind != Token::Kind::kNumber) return in.Expected("a number or a string in quotes");
  TRY_ASSIGN(const ast::Expr number, ParseNumber(in));
  return sign + number.text;
}

// Finds where the type ends, and leaves its meaning to the parser of stored types.
Result<Type> ParseTypeName(TokenCursor& in) {
  const Position start = in.position();
  if (in.Peek().kind != Token::Kind::kWord) return in.Expected("a type");
  TRY(Refuse(in, {{"timestamp with", "TIMESTAMP WITH LOCAL TIME ZONE"}}));
  std::string text = in.Accept("double precision") ? "double" : in.Next().text;
  if (!in.Sees("(") && !in.Sees("<")) return At(start, warehouse::ParseType(text));
  for (int open = 0;;) {
    if (in.Sees("comment") && in.Peek(1).kind == Token::Kind::kString) {  // Hive does not keep a field's comment.
      TRY(in.AcceptStringAfter("comment"));
    }
    if (in.Peek().kind == Token::Kind::kEnd || in.Peek().kind == Token::Kind::kString) {
      return in.Expected("the rest of the type");
    }
    if (in.Sees("(") || in.Sees("<")) ++open;
    if (in.Sees(")") || in.Sees(">")) --open;
    if (in.Accept("double precision")) {
      text += "double";
      continue;
    }
    const Token& token = in.Next();
    if (token.kind != Token::Kind::kSymbol && !std::string_view("<(,:").contains(text.back())) text += ' ';
    text += token.kind == Token::Kind::kQuotedName ? QuoteName(token.text) : token.text;
    if (open == 0) return At(start, warehouse::ParseType(text));
  }
}

}  // namespace skep::hiveql

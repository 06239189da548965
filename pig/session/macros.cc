#include "pig/session/macros.h"

#include <set>

#include "pig/parser/lexer.h"
#include "pig/script/parameters.h"

namespace skep::pig {
namespace {

Result<Parameters> MatchArguments(const ast::DefineMacro& macro, const ast::CallMacro& call) {
  if (call.results.size() != macro.results.size()) {
    return Fail(Code::kInvalidArgument, "it returns {} relation(s), not {}", macro.results.size(), call.results.size());
  }
  if (call.args.size() > macro.parameters.size()) {
    return Fail(Code::kInvalidArgument, "it takes {} argument(s), not {}", macro.parameters.size(), call.args.size());
  }
  Parameters values;
  for (size_t i = 0; const auto& [name, fallback] : macro.parameters) {
    if (i >= call.args.size() && !fallback) return Fail(Code::kInvalidArgument, "the argument {} is missing", name);
    values[name] = i < call.args.size() ? call.args[i] : fallback.value_or("");
    ++i;
  }
  for (const auto& [name, alias] : std::views::zip(macro.results, call.results)) values[name] = alias;
  return values;
}

// Renames the body's own aliases that the call also passes, as one name would otherwise mean both.
Result<std::string> MaskAliases(const ast::DefineMacro& macro, const Parameters& values) {
  TRY_ASSIGN(const std::vector<hiveql::Token> tokens, pig::Tokenize(macro.body, macro.body_start));
  const std::string_view body = macro.body;
  const auto first_name = [&](const hiveql::Token& token) {
    const std::string_view spelling = body.substr(token.position.offset, token.end - token.position.offset);
    return token.kind == hiveql::Token::Kind::kWord ? spelling.substr(0, spelling.find("::")) : "";
  };
  std::set<std::string_view> clashing;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view name = first_name(tokens[i]);
    const std::string& next = tokens[i + 1].text;
    const bool assigned = !name.empty() && (next == "=" || next == "if" || next == "otherwise");
    if (assigned && std::ranges::contains(values | std::views::values, name)) clashing.insert(name);
  }
  std::string masked;
  size_t copied = 0;
  for (const hiveql::Token& token : tokens) {
    if (!clashing.contains(first_name(token))) continue;
    masked.append(body.substr(copied, token.position.offset - copied)).append(Format("macro_{}_", macro.name));
    copied = token.position.offset;
  }
  return masked.append(body.substr(copied));
}

}  // namespace

Result<std::string> ExpandMacro(const ast::DefineMacro& macro, const ast::CallMacro& call) {
  TRY_ASSIGN(const Parameters values, MatchArguments(macro, call));
  TRY_ASSIGN(const std::string body, MaskAliases(macro, values));
  return Substitute(body, macro.body_start, values);
}

}  // namespace skep::pig

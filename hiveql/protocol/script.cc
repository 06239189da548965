#include "hiveql/protocol/script.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "hiveql/protocol/methods.h"

namespace skep::hiveql {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\r\n\f";

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

ShellCommand ParseShellCommand(std::string_view statement) {
  using enum CommandKind;
  constexpr auto kWords = std::to_array<std::pair<std::string_view, CommandKind>>(
      {{"set", kSet}, {"reset", kReset}, {"dfs", kDfs}, {"source", kSource}, {"quit", kQuit}, {"exit", kQuit}});
  if (statement.starts_with('!')) return {kProgram, Trim(statement.substr(1))};
  const std::string_view first = statement.substr(0, statement.find_first_of(" \t\r\n\f;"));
  for (const auto& [word, kind] : kWords) {
    if (EqualsIgnoreCase(first, word)) return {kind, Trim(statement.substr(word.size()))};
  }
  const auto is_any = [](std::string_view word, std::string_view choices) {
    return std::ranges::contains(Split(choices, ' '), ToLower(word));
  };
  const std::string_view rest = Trim(statement.substr(first.size()));
  const std::string_view second = rest.substr(0, rest.find_first_of(" \t\r\n\f;"));
  if ((is_any(first, "add delete list") && is_any(second, "file files jar jars archive archives")) ||
      (is_any(first, "reload") && (second.empty() || is_any(second, "function functions")))) {
    return {kResource, statement};
  }
  return {};
}

std::string UseStatement(std::string_view database) {
  std::string statement = "USE `";
  for (const char c : database) statement.append(c == '`' ? 2 : 1, c);
  return statement + '`';
}

// The length of what starts `rest`: one byte, an escape, a comment's mark or a whole line comment.
size_t ScriptSplitter::NextPiece(std::string_view rest) {
  if (comment_line_ != 0) {
    if (!rest.starts_with("*/")) return 1;
    comment_line_ = 0;
    return 2;
  }
  if (rest.front() == '\\' && quote_ != '`' && (quote_ != 0 || is_command_)) return std::min<size_t>(rest.size(), 2);
  if (quote_ != 0) {
    if (rest.front() == quote_) quote_ = 0;
    return 1;
  }
  if (!is_command_ && rest.starts_with("--")) return rest.size();
  if (!is_command_ && rest.starts_with("/*")) {
    comment_line_ = line_;
    return 2;
  }
  // In a command, a lone quote is just a character: SET owner=O'Neil;
  if (std::string_view("'\"`").contains(rest.front()) && (!is_command_ || rest.substr(1).contains(rest.front()))) {
    quote_ = rest.front();
  }
  return 1;
}

Result<std::vector<ScriptStatement>> ScriptSplitter::AddLine(std::string_view line) {
  if (++line_ == 1) {
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
      return Fail(Code::kInvalidArgument, "line 1: the script is in UTF-16; save it as UTF-8");
    }
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  }
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (is_command_ && Trim(line).starts_with("--")) line = {};

  std::vector<ScriptStatement> complete;
  for (int column = 1; !line.empty();) {
    const bool in_code = quote_ == 0 && comment_line_ == 0;
    const bool ends = in_code && line.front() == ';';
    if (in_code && !ends && !current_ && !kBlanks.contains(line.front()) && !line.starts_with("--") &&
        !line.starts_with("/*")) {
      current_ = ScriptStatement{.line = line_, .column = column};
      is_command_ = ParseShellCommand(line).kind != CommandKind::kNone;
    }
    const std::string_view piece = line.substr(0, NextPiece(line));
    if (current_ && ends) {
      complete.push_back(*std::exchange(current_, std::nullopt));
      is_command_ = false;
    } else if (current_) {
      current_->text += is_command_ && piece == "\\;" ? ";" : piece;
    }
    column += std::ranges::count_if(piece, StartsCharacter);
    line.remove_prefix(piece.size());
  }
  if (current_) current_->text += '\n';
  if (current_ && current_->text.size() > kMaxStatementBytes) {
    return Fail(Code::kLimitExceeded, "line {}: the statement is longer than the limit of {} MiB", current_->line,
                kMaxStatementBytes >> 20);
  }
  return complete;
}

Result<std::optional<ScriptStatement>> ScriptSplitter::Finish() {
  if (comment_line_ != 0) return Fail(Code::kInvalidArgument, "line {}: the comment has no end", comment_line_);
  if (current_) current_->text.resize(Trim(current_->text).size());
  return std::exchange(current_, std::nullopt);
}

Result<std::vector<ScriptStatement>> SplitScript(std::string_view script) {
  ScriptSplitter splitter;
  std::vector<ScriptStatement> statements;
  for (const auto line : std::views::split(script, '\n')) {
    TRY_ASSIGN(const std::vector<ScriptStatement> ended, splitter.AddLine(std::string_view(line)));
    statements.append_range(ended);
  }
  TRY_ASSIGN(std::optional<ScriptStatement> last, splitter.Finish());
  if (last) statements.push_back(*std::move(last));
  return statements;
}

}  // namespace skep::hiveql

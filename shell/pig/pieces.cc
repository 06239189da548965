#include "shell/pig/pieces.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "pig/script/syntax.h"

namespace skep::pig {
namespace {

constexpr auto kShellVerbs = std::to_array<std::string_view>(
    {"%declare", "%default", "\\q", "cat",  "cd",      "clear",  "copyfromlocal", "copytolocal",
     "cp",       "exec",     "fs",  "help", "history", "import", "kill",          "ls",
     "mkdir",    "mv",       "pwd", "quit", "rm",      "rmf",    "run",           "sh"});
// Statements that, like commands, end with their line.
constexpr auto kLineVerbs =
    std::to_array<std::string_view>({"aliases", "describe", "dump", "explain", "illustrate", "register", "set"});

// A command's words are not Pig Latin: in `ls /*` no comment begins, and `--` starts one only as a word of its own.
size_t CommandLength(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'' || line[at] == '"' || line[at] == '`') at += QuotedLength(line.substr(at)).value_or(1) - 1;
    if (line[at] == ';' || line.substr(at).starts_with(" -- ")) return at;
  }
  return line.size();
}

// Up to and with its semicolon, or the brace that closes its block.
std::optional<size_t> StatementLength(std::string_view text, bool ends_with_line) {
  int braces = 0;
  int parentheses = 0;
  bool in_block = false;
  for (size_t at = 0, length = 0; at < text.size(); at += length) {
    const std::string_view rest = text.substr(at);
    const char c = rest.front();
    const std::optional<size_t> skipped = c == '\'' || c == '`' ? QuotedLength(rest) : CommentLength(rest);
    if (!skipped) return std::nullopt;
    length = std::max<size_t>(*skipped, 1);
    braces += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    parentheses += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == ';' && braces <= 0) return at + 1;
    if (ends_with_line && parentheses <= 0 && (c == '\n' || rest.starts_with("--"))) return at;
    in_block = in_block || c == ';';
    if (c == '}' && braces == 0 && parentheses == 0 && in_block) return at + 1;
  }
  return std::nullopt;
}

}  // namespace

Verb VerbOf(std::string_view text) {
  const size_t mark = text.starts_with('%') || text.starts_with('\\') ? 1 : 0;
  const size_t length = mark + LeadingName(text.substr(mark)).size();
  return {.word = ToLower(text.substr(0, length)), .rest = Trim(text.substr(length))};
}

std::optional<Piece> TakePiece(std::string_view& text, hiveql::Position& position, bool complete) {
  const auto take = [&](size_t length) {
    const std::string_view taken = text.substr(0, length);
    Advance(position, taken);
    text.remove_prefix(taken.size());
    return taken;
  };
  while (!text.empty()) {
    const size_t blank = absl::ascii_isspace(text.front()) || text.front() == ';' ? 1 : CommentLength(text).value_or(0);
    if (take(blank).empty()) break;
  }
  if (text.empty()) return std::nullopt;

  Piece piece{.start = position};
  const Verb verb = VerbOf(text);
  const bool is_alias = verb.rest.starts_with('=') && !verb.rest.starts_with("=>");
  if (!is_alias && std::ranges::contains(kShellVerbs, verb.word)) {
    piece.kind = Piece::Kind::kCommand;
    piece.text = Trim(take(CommandLength(text)));
    return piece;
  }
  const bool ends_with_line = !is_alias && std::ranges::contains(kLineVerbs, verb.word);
  const std::optional<size_t> length = StatementLength(text, ends_with_line);
  if (!length && !complete) return std::nullopt;
  piece.text = take(length.value_or(text.size()));
  if (ends_with_line && !piece.text.ends_with(';')) piece.text += ';';
  if (!is_alias && verb.word == "sql") {
    // HiveQL travels as a string, which Pig's lexer need not understand.
    const std::string_view statement = VerbOf(piece.text).rest;
    piece.text = Format("sql {};", Quote(statement.substr(0, statement.find_last_not_of(';') + 1)));
  }
  return piece;
}

}  // namespace skep::pig

// Cuts a script into statements.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace skep::hiveql {

inline constexpr int kMaxSourceDepth = 32;

// The commands of the shell, whose arguments are not HiveQL: in `dfs -ls /*` no comment begins.
enum class CommandKind { kNone, kSet, kReset, kDfs, kSource, kProgram, kResource, kQuit };

struct ShellCommand {
  CommandKind kind = CommandKind::kNone;
  std::string_view arguments;
};

ShellCommand ParseShellCommand(std::string_view statement);

// The name stays a name, whatever it holds.
std::string UseStatement(std::string_view database);

struct ScriptStatement {
  std::string text;  // From its first word, without the semicolon.
  int line = 0;
  int column = 0;
};

// Takes a script a line at a time, so that each statement can run as soon as it is whole.
class ScriptSplitter {
 public:
  // `line` has no line feed. Returns the statements that it completes.
  Result<std::vector<ScriptStatement>> AddLine(std::string_view line);
  // The last statement, if it lacked a semicolon.
  Result<std::optional<ScriptStatement>> Finish();

  bool inside_statement() const { return current_.has_value() || comment_line_ != 0; }

 private:
  size_t NextPiece(std::string_view rest);

  std::optional<ScriptStatement> current_;
  bool is_command_ = false;
  char quote_ = 0;
  int comment_line_ = 0;  // Where the open /* comment began.
  int line_ = 0;
};

Result<std::vector<ScriptStatement>> SplitScript(std::string_view script);

}  // namespace skep::hiveql

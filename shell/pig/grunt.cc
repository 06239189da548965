#include "shell/pig/grunt.h"

#include <unistd.h>

#include <set>

#include "client/file_system.h"
#include "client/interrupt.h"
#include "client/location.h"
#include "common/fd.h"
#include "common/text.h"
#include "pig/script/syntax.h"
#include "shell/sql/line_editor.h"

namespace skep::pig {
namespace {

constexpr std::string_view kKeywords =
    "ALL AS ASC AVG BY COGROUP CONCAT COUNT COUNT_STAR CROSS DEFINE DESC DESCRIBE DISTINCT DUMP EXPLAIN FILTER FLATTEN "
    "FOREACH GENERATE GROUP INTO JOIN LIMIT LOAD MAX MIN ORDER OTHERWISE OUTER PigStorage RANK REGEX_EXTRACT REGISTER "
    "REPLACE SAMPLE SPLIT STORE STREAM STRSPLIT SUBSTRING SUM TOKENIZE TextLoader UNION USING bytearray chararray";

// Keywords, and the names that the user has typed.
std::vector<std::string> Completions(std::string_view word, std::span<const std::string> history) {
  std::set<std::string> found;
  const auto search = [&](std::string_view text, bool any_case) {
    for (size_t at = 0; at < text.size(); ++at) {
      const std::string_view name = LeadingName(text.substr(at));
      const std::string_view start = name.substr(0, word.size());
      if (!name.empty() && (start == word || (any_case && EqualsIgnoreCase(start, word)))) found.emplace(name);
      at += name.size();
    }
  };
  for (const std::string& entry : history) search(entry, false);
  if (found.empty()) search(kKeywords, true);
  return {found.begin(), found.end()};
}

}  // namespace

Grunt::Grunt(CommandEnvironment environment, Options options, Preprocessor preprocessor)
    : environment_(std::make_shared<const CommandEnvironment>(std::move(environment))),
      options_(std::move(options)),
      preprocessor_(std::move(preprocessor)) {}

Result<Grunt> Grunt::Open(const CommandEnvironment& environment, Options options, Preprocessor preprocessor) {
  CommandEnvironment shared = environment;
  shared.connect = [connect = environment.connect, known = std::make_shared<std::shared_ptr<FileSystem>>()](
                       std::string_view user) -> Result<std::shared_ptr<FileSystem>> {
    TRY_ASSIGN(*known, *known ? *known : connect(user));
    return *known;
  };
  Grunt grunt(std::move(shared), std::move(options), std::move(preprocessor));
  TRY_ASSIGN(grunt.session_, RemoteSession::Open(*grunt.environment_, grunt.options_.session));
  TRY_ASSIGN(const Path home, HomeFolder(grunt.session_->fs().user()));
  TRY_ASSIGN(const std::string here, grunt.options_.local ? ResolveLocalPath(".") : "");
  grunt.folder_ = grunt.home_ = grunt.options_.local ? "file://" + here : home.str();
  return grunt;
}

Result<void> Grunt::Run(std::span<const Piece> pieces) {
  while (!pieces.empty() && !quit_) {
    const Piece& first = pieces.front();
    const auto ends_batch = [&](const Piece& piece) { return piece.kind != first.kind || piece.file != first.file; };
    const bool is_command = first.kind == Piece::Kind::kCommand;
    const size_t count =
        is_command || !options_.multiquery ? 1 : std::ranges::find_if(pieces, ends_batch) - pieces.begin();
    TRY(InFile(first.file, is_command ? RunCommand(first) : Send(pieces.first(count))));
    TRY(CheckInterrupt());
    pieces = pieces.subspan(count);
  }
  return {};
}

Result<void> Grunt::Send(std::span<const Piece> statements) {
  // Blanks put each statement back at its place, so that errors give the script's lines and columns.
  hiveql::Position at = statements.front().start;
  pb::StatementRequest request;
  request.set_language("pig");
  request.set_line(at.line);
  request.set_column(at.column);
  const auto append = [&](std::string_view text) {
    request.mutable_text()->append(text);
    Advance(at, text);
  };
  for (const Piece& statement : statements) {
    append(std::string(std::max(statement.start.line - at.line, 0), '\n'));
    append(std::string(std::max(statement.start.column - at.column, 0), ' '));
    append(statement.text);
  }
  request.add_arguments(folder_);
  if (options_.check) request.add_arguments("check");
  return session_->RunJob(request);
}

void Grunt::RunTerminal() {
  LineEditor editor(
      session_->config().home() / Format("pig-history-{}", ::getuid()),
      [&](std::string_view, std::string_view word, std::string_view) { return Completions(word, history_); });
  std::string entry;  // The lines of the statement that is being typed.
  std::string unread;
  hiveql::Position position;
  while (!quit_) {
    const LineEditor::Input input = editor.Read(unread.empty() ? "grunt> " : ">> ");
    if (input.kind == LineEditor::Input::Kind::kEnd) return;
    entry += input.text + '\n';
    unread += input.text + '\n';
    std::string_view rest = unread;
    bool failed = input.kind == LineEditor::Input::Kind::kAbandoned;
    const InterruptCatcher catcher;
    while (std::optional<Piece> piece = failed ? std::nullopt : TakePiece(rest, position, /*complete=*/false)) {
      std::vector<Piece> pieces;
      const Result<void> ran = preprocessor_.Add(*std::move(piece), pieces).and_then([&] { return Run(pieces); });
      failed = !ran;
      if (failed) (void)WriteAll(environment_->errors, Format("ERROR: {}\n", ran.error().message));
    }
    if (failed) Advance(position, std::exchange(rest, {}));
    unread = std::string(rest);
    if (!unread.empty()) continue;
    if (const std::string whole(Trim(std::exchange(entry, {}))); !whole.empty())
      editor.Remember(history_.emplace_back(whole));
  }
}

}  // namespace skep::pig

#include "shell/pig/preprocessor.h"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include "client/location.h"
#include "common/files.h"
#include "common/process.h"
#include "common/text.h"
#include "pig/script/syntax.h"

namespace skep::pig {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Result<std::string> ReadScript(const std::string& file) {
  TRY_ASSIGN(const std::string path, ResolveLocalPath(file));
  TRY_ASSIGN(std::string text, ReadFile(path));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.contains('\0')) return Fail(Code::kInvalidArgument, "{} is not UTF-8 text; is it saved as UTF-16?", file);
  return text;
}

bool IsEnclosed(std::string_view text, char quote) {
  return text.size() > 1 && text.starts_with(quote) && text.ends_with(quote);
}

std::string Unquoted(std::string_view text) {
  if (!IsEnclosed(text, '\'') && !IsEnclosed(text, '"')) return std::string(text);
  return absl::StrReplaceAll(text.substr(1, text.size() - 2), {{Format("\\{}", text.front()), text.substr(0, 1)}});
}

Result<std::string> OutputOf(const std::string& command) {
  TRY_ASSIGN(Pipe pipe, MakePipe());
  TRY_ASSIGN(const pid_t child, Spawn({.arguments = {"bash", "-c", command},
                                       .descriptors = {STDIN_FILENO, pipe.writer.get(), STDERR_FILENO}}));
  pipe.writer = Fd();
  const Result<std::string> output = ReadToEnd(pipe.reader.get());
  TRY_ASSIGN(const int code, WaitForExit(child));
  if (code != 0) return Fail(Code::kFailedPrecondition, "`{}` failed with exit code {}", command, code);
  return output.transform([](const std::string& text) { return std::string(Trim(text)); });
}

// The part of `DEFINE name(a, b) RETURNS c {` before the brace. Empty for any other statement.
std::string_view MacroHeader(std::string_view statement) {
  const Verb verb = VerbOf(statement);
  const bool defines = verb.word == "define" && VerbOf(verb.rest).rest.starts_with('(');
  return defines ? VerbOf(verb.rest).rest.substr(0, VerbOf(verb.rest).rest.find('{')) : "";
}

}  // namespace

Result<void> InFile(const std::string& file, Result<void> result) {
  if (!result && !file.empty() && result.error().message.starts_with("line "))
    result.error().message.insert(0, file + ", ");
  return result;
}

Result<void> Preprocessor::Set(std::string_view assignment) {
  const std::string_view name = LeadingName(assignment);
  const std::string_view rest = Trim(assignment.substr(name.size()));
  if (name.empty() || !rest.starts_with('=')) {
    return Fail(Code::kInvalidArgument, "a parameter is given as NAME=VALUE, not {}", assignment);
  }
  parameters_[std::string(name)] = Unquoted(Trim(rest.substr(1)));
  return {};
}

Result<void> Preprocessor::SetFromFile(const std::string& file) {
  TRY_ASSIGN(const std::string text, ReadScript(file));
  for (int number = 0; const std::string_view line : Split(text, '\n')) {
    const hiveql::Position position{.line = ++number};
    if (Trim(line).empty() || Trim(line).starts_with('#')) continue;
    TRY(InFile(file, Declare(Trim(line), /*replaces=*/true, position)));
  }
  return {};
}

Result<void> Preprocessor::Declare(std::string_view text, bool replaces, const hiveql::Position& position) {
  const std::string name(LeadingName(text));
  std::string_view written = Trim(text.substr(name.size()));
  if (name.empty() || written.empty()) return FailAt(position, Code::kInvalidArgument, "expected a name and a value");
  if (!replaces && parameters_.contains(name)) return {};
  if (written.starts_with('=')) written = Trim(written.substr(1));
  const bool runs = IsEnclosed(written, '`');
  TRY_ASSIGN(const std::string value, Substitute(written, position, parameters_));
  TRY_ASSIGN(parameters_[name], runs ? At(position, OutputOf(value.substr(1, value.size() - 2))) : Unquoted(value));
  return {};
}

Result<void> Preprocessor::Import(const Piece& piece, std::vector<Piece>& pieces) {
  const std::filesystem::path named = Unquoted(VerbOf(piece.text).rest);
  const std::filesystem::path beside = std::filesystem::path(piece.file).parent_path() / named;
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::exists(named, ignored) ? named : beside;
  if (!imported_.insert(std::filesystem::weakly_canonical(file, ignored)).second) return {};
  TRY_ASSIGN(const std::string text, At(piece.start, ReadScript(file)));
  return AddText(text, file, pieces);
}

Result<void> Preprocessor::Add(Piece piece, std::vector<Piece>& pieces) {
  const Verb verb = VerbOf(piece.text);
  if (verb.word.starts_with('%') && piece.kind == Piece::Kind::kCommand) {
    return Declare(verb.rest, verb.word == "%declare", piece.start);
  }
  if (const std::string_view header = MacroHeader(piece.text); !header.empty()) {
    // The macro's own parameters hide the script's, and get their values when it is called.
    Parameters visible = parameters_;
    for (size_t at = 0; at < header.size(); ++at) {
      const std::string name(LeadingName(header.substr(at)));
      if (at > 0 && header[at - 1] != '$') visible.erase(name);
      at += name.size();
    }
    TRY_ASSIGN(piece.text, Substitute(piece.text, piece.start, visible, Undefined::kKeep));
  } else {
    const auto where = piece.kind == Piece::Kind::kCommand ? Comments::kNone : Comments::kSkip;
    TRY_ASSIGN(piece.text, Substitute(piece.text, piece.start, parameters_, Undefined::kRefuse, where));
  }
  if (piece.kind == Piece::Kind::kCommand && verb.word == "import") return Import(piece, pieces);
  pieces.push_back(std::move(piece));
  return {};
}

Result<void> Preprocessor::AddText(std::string_view text, const std::string& file, std::vector<Piece>& pieces) {
  hiveql::Position position;
  while (std::optional<Piece> piece = TakePiece(text, position, /*complete=*/true)) {
    piece->file = file;
    TRY(InFile(file, Add(*std::move(piece), pieces)));
  }
  return {};
}

Result<void> Preprocessor::AddFile(const std::string& file, std::vector<Piece>& pieces) {
  TRY_ASSIGN(const std::string text, ReadScript(file));
  return AddText(text, file, pieces);
}

}  // namespace skep::pig

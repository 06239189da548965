// The commands that Grunt runs itself.

#include <array>

#include "client/file_system.h"
#include "client/location.h"
#include "common/fd.h"
#include "common/options.h"
#include "common/process.h"
#include "common/text.h"
#include "hiveql/protocol/words.h"
#include "pig/script/urls.h"
#include "shell/pig/grunt.h"

namespace skep::pig {
namespace {

constexpr int kMaxScriptDepth = 32;

constexpr std::string_view kGruntHelp = R"(Statements end with a semicolon:
  alias = LOAD | FOREACH | FILTER | GROUP | COGROUP | JOIN | CROSS | ORDER | RANK | DISTINCT | LIMIT | SAMPLE
          | UNION | CUBE | STREAM ...;
  SPLIT, ASSERT, STORE, DUMP, DESCRIBE, EXPLAIN, DEFINE, REGISTER, IMPORT, SET, sql
Commands end with their line:
  fs ARGUMENTS                 as hadoop fs
  ls, cat, cd, pwd, mkdir, cp, mv, rm, rmf, copyFromLocal, copyToLocal
  sh COMMAND                   runs it on this machine
  run [-param N=V] SCRIPT      runs a script in this session
  exec [-param N=V] SCRIPT     runs it in a session of its own
  aliases, history, clear, help, quit
)";

struct FileCommand {
  std::string_view verb;
  std::string_view options;
};

constexpr auto kFileCommands = std::to_array<FileCommand>({{"ls", "-ls"},
                                                           {"mkdir", "-mkdir -p"},
                                                           {"cp", "-cp"},
                                                           {"mv", "-mv"},
                                                           {"rm", "-rm -r"},
                                                           {"rmf", "-rm -r -f"},
                                                           {"copyfromlocal", "-copyFromLocal"},
                                                           {"copytolocal", "-copyToLocal"}});

Result<void> RunInShell(std::string_view command, const CommandEnvironment& environment) {
  TRY_ASSIGN(const pid_t child, Spawn({.arguments = {"bash", "-c", std::string(command)},
                                       .descriptors = {environment.input, environment.output, environment.errors}}));
  TRY_ASSIGN(const int code, WaitForExit(child));
  if (code != 0) return Fail(Code::kFailedPrecondition, "sh failed with exit code {}", code);
  return {};
}

}  // namespace

Result<void> Grunt::Fs(std::vector<std::string> options, std::span<const std::string> operands, bool prints) {
  TRY_ASSIGN(const Location folder, Location::Parse(folder_));
  CommandEnvironment environment = *environment_;
  environment.working_folder = folder.path;
  if (!prints) environment.output = environment.errors;
  if (folder.IsLocal()) options.insert(options.begin(), {"-fs", "file:///"});
  options.append_range(operands);
  const int code = RunFsCommand(options, environment);
  if (code != 0) return Fail(Code::kFailedPrecondition, "the command failed with exit code {}", code);
  return {};
}

Result<void> Grunt::ChangeFolder(std::span<const std::string> words) {
  if (words.size() > 1) return Fail(Code::kInvalidArgument, "cd takes one folder");
  TRY_ASSIGN(const std::string url, words.empty() ? home_ : AbsoluteUrl(words[0], folder_));
  if (url != home_ && !Fs({"-test", "-d", url}, {})) return Fail(Code::kNotFound, "{} is not a folder", url);
  folder_ = url;
  return {};
}

// Unlike `fs -cat`, it takes the folder that a STORE made.
Result<void> Grunt::Cat(std::span<const std::string> paths) {
  for (const std::string& path : paths) TRY(Fs({"-cat", Fs({"-test", "-d", path}, {}) ? path + "/[^._]*" : path}, {}));
  return {};
}

Result<void> Grunt::RunScript(std::span<const std::string> words, bool shares_aliases) {
  if (depth_ == kMaxScriptDepth)
    return Fail(Code::kLimitExceeded, "scripts are nested more than {} deep", kMaxScriptDepth);
  std::vector<std::string> files;
  TRY_ASSIGN(const std::vector<Option> options,
             ParseOptions(words, {{"param", true, 'p'}, {"param_file", true, 'm'}}, &files));
  if (files.size() != 1) return Fail(Code::kInvalidArgument, "expected the name of one script");
  Preprocessor own = preprocessor_;
  for (const auto& [name, value] : options) TRY(name == "param" ? own.Set(value) : own.SetFromFile(value));
  std::vector<Piece> pieces;
  if (!shares_aliases) own.ForgetImports();
  TRY(own.AddFile(files[0], pieces));
  if (shares_aliases) {
    ++depth_;
    const Result<void> ran = Run(pieces);
    --depth_;
    return ran;
  }
  TRY_ASSIGN(Grunt other, Open(*environment_, options_, std::move(own)));
  other.folder_ = folder_;
  other.depth_ = depth_ + 1;
  return other.Run(pieces);
}

Result<void> Grunt::RunCommand(const Piece& command) {
  if (options_.check) return {};
  const auto run = [&]() -> Result<void> {
    const auto [verb, rest] = VerbOf(command.text);
    const auto print = [&](std::string_view text) { return WriteAll(environment_->output, text); };
    if (verb == "sh") return RunInShell(rest, *environment_);
    TRY_ASSIGN(const std::vector<std::string> words, hiveql::SplitWords(rest));
    if (const auto* known = std::ranges::find(kFileCommands, verb, &FileCommand::verb); known != kFileCommands.end()) {
      TRY_ASSIGN(std::vector<std::string> options, hiveql::SplitWords(known->options));
      return Fs(std::move(options), words, verb == "ls");
    }
    if (verb == "fs") return Fs({}, words);
    if (verb == "cat") return Cat(words);
    if (verb == "cd") return ChangeFolder(words);
    if (verb == "pwd") return print(folder_ + '\n');
    // The stores before it have run by now, which is all that a bare `exec` asks.
    if (verb == "exec" && words.empty()) return {};
    if (verb == "exec" || verb == "run") return RunScript(words, verb == "run");
    if (verb == "history") return history_.empty() ? Result<void>() : print(Join(history_, "\n") + '\n');
    if (verb == "clear") return print("\033[H\033[2J");
    if (verb == "help") return print(kGruntHelp);
    if (verb == "kill") return Fail(Code::kUnsupported, "kill is not supported here; use skep job -kill");
    quit_ = true;
    return {};
  };
  const Result<void> ran = run();
  return HasCode(ran, Code::kLimitExceeded) ? ran : At(command.start, ran);
}

}  // namespace skep::pig

#include "shell/pig/pig_command.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "client/interrupt.h"
#include "common/fd.h"
#include "common/files.h"
#include "common/options.h"
#include "common/text.h"
#include "shell/pig/grunt.h"

namespace skep {
namespace pig {
namespace {

constexpr int kScriptFailed = 2;
constexpr int kIllegalArguments = 4;

constexpr std::string_view kPigUsage = R"(Usage: skep pig [OPTIONS] [SCRIPT]

Runs Pig Latin from a script, from -e or from standard input. On a terminal it starts the grunt shell.

  -f, -file SCRIPT       a script to run
  -e, -execute TEXT...   statements to run
  -x, -exectype MODE     mapreduce (the default; also tez or spark): paths are the cluster's
                         local: paths are this machine's
  -p, -param NAME=VALUE  the value of $NAME; may be repeated
  -m, -param_file FILE   a file of such lines
  -D NAME=VALUE          as SET
  -P, -propertyFile FILE a file of such lines
  -c, -check             check the script, and run nothing
  -r, -dryrun            print the script with its parameters substituted
  -M, -no_multiquery     run each STORE by itself
  -useHCatalog           not needed: HCatLoader and HCatStorer are built in

Example:
  skep pig -x local -e "A = LOAD 'notes.txt' AS (line); B = FOREACH A GENERATE FLATTEN(TOKENIZE(line)); DUMP B;"
)";

struct PigOptions {
  bool help = false;
  bool dry_run = false;
  std::optional<std::string> text;
  std::vector<std::string> scripts;
  Grunt::Options grunt;
  Preprocessor preprocessor;
};

Result<void> SetProperty(std::string_view assignment, pb::OpenSessionRequest& session) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return Fail(Code::kInvalidArgument, "expected NAME=VALUE, not {}", assignment);
  pb::SessionVariable& variable = *session.add_variables();
  variable.set_name(Trim(assignment.substr(0, equals)));
  variable.set_value(Trim(assignment.substr(equals + 1)));
  return {};
}

Result<void> TakeOption(const Option& option, PigOptions& options) {
  constexpr auto kModes = std::to_array<std::string_view>(
      {"local", "mapreduce", "mapred", "mr", "tez", "tez_local", "spark", "spark_local"});
  const auto& [name, value] = option;
  options.help = options.help || name == "help";
  options.dry_run = options.dry_run || name == "dryrun";
  if (name == "check") options.grunt.check = true;
  if (name == "no_multiquery") options.grunt.multiquery = false;
  if (name == "file") options.scripts.push_back(value);
  if (name == "D") return SetProperty(value, options.grunt.session);
  if (name == "param") return options.preprocessor.Set(value);
  if (name == "exectype") {
    if (!std::ranges::contains(kModes, ToLower(value)))
      return Fail(Code::kInvalidArgument, "-x takes local or mapreduce, not {}", value);
    options.grunt.local = ToLower(value).ends_with("local");
  }
  if (name != "propertyFile") return {};
  TRY_ASSIGN(const std::string text, ReadFile(value));
  for (const std::string_view line : Split(text, '\n')) {
    if (!Trim(line).empty() && !Trim(line).starts_with('#'))
      TRY(WithContext(SetProperty(line, options.grunt.session), value));
  }
  return {};
}

Result<PigOptions> ParsePigOptions(std::span<const std::string> arguments) {
  PigOptions options;
  // Those of the last two rows tune Pig's logging and its own planner, and change no result.
  const std::vector<OptionSpec> specs = {{"file", true, 'f'},
                                         {"exectype", true, 'x'},
                                         {"param", true, 'p'},
                                         {"param_file", true, 'm'},
                                         {"D", true, 'D'},
                                         {"propertyFile", true, 'P'},
                                         {"check", false, 'c'},
                                         {"dryrun", false, 'r'},
                                         {"no_multiquery", false, 'M'},
                                         {"help", false, 'h'},
                                         {"useHCatalog", false},
                                         {"stop_on_failure", false, 'F'},
                                         {"log4jconf", true, '4'},
                                         {"brief", false, 'b'},
                                         {"debug", true, 'd'},
                                         {"logfile", true, 'l'},
                                         {"verbose", false, 'v'},
                                         {"warning", false, 'w'},
                                         {"no_fetch", false, 'N'},
                                         {"optimizer_off", true, 't'}};
  const auto execute =
      std::ranges::find_if(arguments, [](const std::string& word) { return word == "-e" || word == "-execute"; });
  if (execute != arguments.end()) options.text = Join({execute + 1, arguments.end()}, " ");
  TRY_ASSIGN(const std::vector<Option> given, ParseOptions({arguments.begin(), execute}, specs, &options.scripts));
  if (options.scripts.size() + (options.text ? 1 : 0) > 1)
    return Fail(Code::kInvalidArgument, "give only one script or -e");
  // Files may use what -param gives, and -param has the last word.
  for (const Option& option : given) TRY(TakeOption(option, options));
  for (const auto& [name, value] : given) {
    if (name == "param_file") TRY(options.preprocessor.SetFromFile(value));
  }
  for (const auto& [name, value] : given) {
    if (name == "param") TRY(options.preprocessor.Set(value));
  }
  return options;
}

Result<void> RunPig(PigOptions options, const CommandEnvironment& environment) {
  if (options.help) return WriteAll(environment.output, kPigUsage);
  Preprocessor& preprocessor = options.preprocessor;
  std::vector<Piece> pieces;
  const char* home = std::getenv("HOME");
  const std::string bootup = Format("{}/.pigbootup", home == nullptr ? "" : home);
  if (::access(bootup.c_str(), F_OK) == 0) TRY(preprocessor.AddFile(bootup, pieces));

  const bool interactive =
      options.scripts.empty() && !options.text && environment.input == STDIN_FILENO && ::isatty(STDIN_FILENO) == 1;
  if (!options.scripts.empty()) {
    TRY(preprocessor.AddFile(options.scripts[0], pieces));
  } else if (!interactive) {
    TRY_ASSIGN(const std::string text, options.text ? *options.text : ReadToEnd(environment.input));
    TRY(preprocessor.AddText(text, "", pieces));
  }
  if (options.dry_run) {
    for (const Piece& piece : pieces) TRY(WriteAll(environment.output, piece.text + '\n'));
    return {};
  }
  TRY_ASSIGN(Grunt grunt, Grunt::Open(environment, std::move(options.grunt), std::move(preprocessor)));
  TRY(grunt.Run(pieces));
  if (interactive) grunt.RunTerminal();
  return {};
}

}  // namespace
}  // namespace pig

int RunPigCommand(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  Result<pig::PigOptions> options = pig::ParsePigOptions(arguments);
  const Result<void> ran = options ? pig::RunPig(std::move(*options), environment) : std::unexpected(options.error());
  if (ran) return 0;
  // As any program ends in `... | head`.
  if (ran.error() == Error{Code::kCancelled, "the output was closed"}) return 128 + SIGPIPE;
  (void)WriteAll(environment.errors, Format("{}: {}\n", options ? "ERROR" : "skep pig", ran.error().message));
  return options ? pig::kScriptFailed : pig::kIllegalArguments;
}

}  // namespace skep

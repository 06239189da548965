#include "shell/sql/sql_command.h"

#include <unistd.h>

#include "common/fd.h"
#include "common/options.h"
#include "shell/sql/script_runner.h"

namespace skep {
namespace {

constexpr std::string_view kUsage = R"(Usage: skep sql [OPTIONS]

Runs HiveQL from -e, -f or standard input. Rows go to stdout, in a table on a terminal, and otherwise with
tabs between their values.

  -e SQL               statements to run
  -f FILE              a script to run
  -i FILE              a script to run first, in place of ~/.hiverc; may be repeated
  -S, --silent         no "OK" and "Time taken" lines
  -v, --verbose        print each statement before its result
  --outputformat NAME  table, tsv, csv, csv2 or json
  --database NAME      the database to start in
  --hiveconf NAME=VALUE
  --hivevar NAME=VALUE, -d NAME=VALUE

Example: skep sql --hivevar n=3 -e 'SELECT * FROM orders LIMIT ${n}'
)";

struct SqlOptions {
  bool help = false;
  ScriptRunner::Verbosity verbosity;
  std::optional<std::string> database;
  std::vector<std::string> init_files;
  std::optional<Option> script;  // -e or -f.
  pb::OpenSessionRequest session;
};

std::vector<std::string> StartupFiles() {
  std::vector<std::string> files;
  for (const char* variable : {"HIVE_CONF_DIR", "HOME"}) {
    const char* folder = std::getenv(variable);
    const std::string file = Format("{}/.hiverc", folder == nullptr ? "" : folder);
    if (folder != nullptr && ::access(file.c_str(), F_OK) == 0) files.push_back(file);
  }
  return files;
}

Result<SqlOptions> Parse(std::span<const std::string> arguments, bool on_terminal) {
  TRY_ASSIGN(const std::vector<Option> given, ParseOptions(arguments, {{"execute", true, 'e'},
                                                                       {"file", true, 'f'},
                                                                       {"init", true, 'i'},
                                                                       {"silent", false, 'S'},
                                                                       {"help", false, 'H'},
                                                                       {"define", true, 'd'},
                                                                       {"verbose", false, 'v'},
                                                                       {"outputformat"},
                                                                       {"database"},
                                                                       {"hiveconf"},
                                                                       {"hivevar"}}));
  SqlOptions options;
  const auto set = [&](const std::string& name, const std::string& value) {
    pb::SessionVariable& variable = *options.session.add_variables();
    variable.set_name(name);
    variable.set_value(value);
  };
  std::error_code ignored;
  set("system:user.dir", std::filesystem::current_path(ignored));
  if (const char* home = std::getenv("HOME")) set("system:user.home", home);
  if (on_terminal) set("hiveconf:skep.output.format", "table");
  for (const auto& [name, value] : given) {
    if (name == "help") {
      options.help = true;
    } else if (name == "silent") {
      options.verbosity.times = false;
    } else if (name == "verbose") {
      options.verbosity.statements = true;
    } else if (name == "outputformat") {
      set("hiveconf:skep.output.format", value);
    } else if (name == "database") {
      options.database = value;
    } else if (name == "init") {
      options.init_files.push_back(value);
    } else if (name == "execute" || name == "file") {
      if (options.script) return Fail(Code::kInvalidArgument, "give only one -e or -f");
      options.script = Option{name, value};
    } else {
      const size_t equals = value.find('=');
      if (equals == std::string::npos)
        return Fail(Code::kInvalidArgument, "--{} takes NAME=VALUE, not {}", name, value);
      set((name == "hiveconf" ? "hiveconf:" : "hivevar:") + value.substr(0, equals), value.substr(equals + 1));
    }
  }
  if (options.init_files.empty()) options.init_files = StartupFiles();
  return options;
}

Result<int> Run(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  TRY_ASSIGN(const SqlOptions options, Parse(arguments, ::isatty(environment.output) == 1));
  if (options.help) return WriteAll(environment.output, kUsage).transform([] { return 0; });
  TRY_ASSIGN(const std::unique_ptr<RemoteSession> session, RemoteSession::Open(environment, options.session));

  ScriptRunner preamble(*session, environment, {.times = false});
  if (options.database) preamble.RunText(hiveql::UseStatement(*options.database));
  for (const std::string& file : options.init_files) preamble.RunFile(file);
  if (preamble.exit_code() != 0) return preamble.exit_code();

  ScriptRunner runner(*session, environment, options.verbosity);
  if (!options.script) {
    runner.RunInput();
  } else if (options.script->name == "file") {
    runner.RunFile(options.script->value);
  } else {
    runner.RunText(options.script->value);
  }
  return runner.exit_code();
}

}  // namespace

int RunSqlCommand(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  const Result<int> code = Run(arguments, environment);
  if (!code) (void)WriteAll(environment.errors, Format("skep sql: {}\n", code.error().message));
  return code.value_or(1);
}

}  // namespace skep

#include "hiveql/session/session.h"

#include "common/text.h"
#include "hiveql/parser/parser.h"
#include "hiveql/protocol/script.h"
#include "hiveql/session/completion.h"
#include "hiveql/statements/execute.h"
#include "hiveql/statements/user_code.h"
#include "mrexec/code/workspace.h"

namespace skep::hiveql {
namespace {

// As in hive.root.logger=INFO,console.
bool LogsToConsole(const Settings& settings) {
  const std::string logger = ToLower(settings.Find("hive.root.logger").value_or(""));
  const auto is_level = [&](std::string_view level) { return logger.starts_with(level); };
  return logger.contains("console") &&
         std::ranges::any_of(std::array{"info", "debug", "trace", "all", "console"}, is_level);
}

// As in Hive, a plain RESET keeps the names that scripts make up. The form of the output was a flag of the shell's.
bool HasDefault(std::string_view setting) {
  constexpr auto kFamilies =
      std::to_array<std::string_view>({"dfs", "fs", "hive", "io", "mapred", "mapreduce", "skep", "tez", "yarn"});
  return setting != "skep.output.format" && std::ranges::contains(kFamilies, setting.substr(0, setting.find('.')));
}

void LogStages(const pb::QuerySummary& summary, Client& client) {
  for (int number = 1; const pb::StageProgress& stage : summary.stages()) {
    client.Notice(Format("INFO  : Stage {}: {} tasks read {} bytes and gave {} rows in {:.3f} seconds", number++,
                         stage.tasks(), stage.counts().read_bytes(), stage.counts().rows(), stage.micros() / 1e6));
  }
}

}  // namespace

Result<std::unique_ptr<Session>> Session::Open(mrexec::Worker& worker, const Identity& user,
                                               const Settings::Values& variables) {
  TRY_ASSIGN(std::shared_ptr<FileSystem> fs, worker.FileSystemOf(user));
  auto session = std::make_unique<Session>(worker, user, std::move(fs));
  TRY(session->variables_.Set("system:user.name", user.user));
  for (const auto& [name, value] : variables) TRY(session->variables_.Set(name, value));
  return session;
}

Session::Session(mrexec::Worker& worker, Identity user, std::shared_ptr<FileSystem> fs)
    : worker_(worker), user_(std::move(user)), fs_(std::move(fs)) {}

Result<void> Session::Run(std::string_view text, Position start, Client& client, const std::stop_token& stop) {
  mrexec::Job job(worker_.jobs(), user_, "sql", Trim(text), stop);
  return job.End(RunHiveql(text, start, client, job));
}

Result<void> Session::Run(const Languages& languages, std::string_view name, const LanguageRequest& request,
                          Client& client, const std::stop_token& stop) {
  const auto known = languages.find(name);
  if (known == languages.end()) return Fail(Code::kUnsupported, "this worker does not run {} jobs", name);
  std::unique_ptr<Language>& language = languages_[known->first];
  if (language == nullptr) language = known->second();

  mrexec::Job job(worker_.jobs(), user_, name, "", stop);
  StatementContext statement = ContextOf(job, client);
  LanguageContext context{
      .statement = statement,
      .user = user_,
      .variables = variables_,
      .job = job,
      .run_hiveql = [&](std::string_view text, Client& reader) { return RunHiveql(text, {}, reader, job); }};
  const std::unique_ptr<mrexec::Workspace> workspace = worker_.NewWorkspace(user_);
  const mrexec::CodeScope scope(workspace.get(), job.stop());
  return job.End(language->Run(request, context));
}

StatementContext Session::ContextOf(mrexec::Job& job, Client& client) {
  const auto run = [this, &job, &client](const pb::Plan& plan, const mrexec::BatchSink& sink) {
    job.BeginPlan(plan);
    client.InJob(job.Announce());
    Result<pb::QuerySummary> summary = worker_.Run(plan, user_, sink, job.stop(), [&](const pb::QueryProgress& now) {
      job.Update(now);
      client.Progress(now);
    });
    if (summary) job.EndPlan(*summary);
    if (summary && LogsToConsole(variables_.settings())) LogStages(*summary, client);
    return summary;
  };
  return {.fs = *fs_,
          .settings = variables_.settings(),
          .database = database_,
          .temporary_tables = temporary_tables_,
          .code = code_,
          .client = client,
          .run = run};
}

Result<void> Session::RunHiveql(std::string_view text, Position start, Client& client, mrexec::Job& job) {
  const ShellCommand command = ParseShellCommand(text);
  if (command.kind == CommandKind::kSet) return RunSet(command.arguments, client);
  if (command.kind == CommandKind::kReset) {
    RunReset(command.arguments);
    return {};
  }
  if (LogsToConsole(variables_.settings())) {
    client.Notice(Format("INFO  : Running as {} in {}: {}", user_.user, database_, Trim(text)));
  }
  StatementContext context = ContextOf(job, client);
  if (command.kind == CommandKind::kResource) return RunResourceCommand(command.arguments, context);
  TRY_ASSIGN(const ast::Statement statement, ParseStatement(text, start));
  const std::unique_ptr<mrexec::Workspace> workspace = worker_.NewWorkspace(user_);
  const mrexec::CodeScope scope(workspace.get(), job.stop());
  return Execute(statement, context);
}

Result<std::vector<std::string>> Session::Complete(std::string_view before, std::string_view word,
                                                   std::string_view after) {
  TRY_ASSIGN(warehouse::Snapshot snapshot, warehouse::Snapshot::Open(*fs_));
  temporary_tables_.ShowIn(snapshot);
  return hiveql::Complete(before, word, after, snapshot, database_);
}

std::string Session::Prompt() const {
  const Settings& settings = variables_.settings();
  const std::string_view name = settings.Find("hive.cli.prompt").value_or("skep");
  return settings.Bool("hive.cli.print.current.db") ? Format("{} ({})", name, database_) : std::string(name);
}

Result<void> Session::RunSet(std::string_view arguments, Client& client) {
  if (const size_t equals = arguments.find('='); equals != std::string_view::npos) {
    return variables_.Set(Trim(arguments.substr(0, equals)), Trim(arguments.substr(equals + 1)));
  }
  if (arguments.empty() || arguments == "-v") return client.Lines({}, variables_.List());
  if (arguments.contains(' ')) {
    return Fail(Code::kUnsupported, "SET {} is not supported; expected SET name=value or SET name", arguments);
  }
  const std::optional<std::string_view> value =
      variables_.Find(arguments).or_else([&] { return variables_.Find(Format("hivevar:{}", arguments)); });
  const std::string line = value ? Format("{}={}", arguments, *value) : Format("{} is undefined", arguments);
  return client.Lines({}, {&line, 1});
}

void Session::RunReset(std::string_view arguments) {
  Settings& settings = variables_.settings();
  if (arguments.empty()) {
    for (const auto& [name, value] : Settings::Values(settings.values())) {
      if (HasDefault(name)) settings.Reset(name);
    }
  }
  for (const std::string_view name : Split(arguments, ' ')) settings.Reset(Trim(name));
}

}  // namespace skep::hiveql

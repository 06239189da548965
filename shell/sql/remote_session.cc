#include "shell/sql/remote_session.h"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "client/file_system.h"
#include "common/fd.h"
#include "common/login.h"
#include "common/process.h"
#include "common/random.h"
#include "shell/sql/local_files.h"

namespace skep {
namespace {

Result<void> RunProgram(const pb::StatementStep::Words& command, const CommandEnvironment& environment) {
  if (command.words().empty()) return Fail(Code::kInvalidArgument, "expected a program after !");
  TRY_ASSIGN(const pid_t child, Spawn({.arguments = {command.words().begin(), command.words().end()},
                                       .descriptors = {environment.input, environment.output, environment.errors}}));
  TRY_ASSIGN(const int code, WaitForExit(child));
  if (code != 0) return Fail(Code::kFailedPrecondition, "{} failed with exit code {}", command.words(0), code);
  return {};
}

// A namenode that has just restarted hears of each worker at its next heartbeat.
Result<std::vector<pb::WorkerInfo>> AwaitWorkers(FileSystem& fs) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(4);
  while (true) {
    TRY_ASSIGN(std::vector<pb::WorkerInfo> workers, fs.ListWorkers());
    if (!workers.empty() || std::chrono::steady_clock::now() > deadline) return workers;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Result<std::unique_ptr<RemoteSession>> RemoteSession::Open(const CommandEnvironment& environment,
                                                           const pb::OpenSessionRequest& request) {
  const char* proxy_variable = std::getenv("HADOOP_USER_NAME");
  const std::string proxy_user = proxy_variable == nullptr ? "" : proxy_variable;
  TRY_ASSIGN(const std::shared_ptr<FileSystem> fs, environment.connect(proxy_user));
  TRY_ASSIGN(const LoginResult login, Login(fs->config(), proxy_user));
  TRY_ASSIGN(std::vector<pb::WorkerInfo> workers, AwaitWorkers(*fs));
  std::ranges::shuffle(workers, std::minstd_rand(RandomUint64()));

  auto session = std::make_unique<RemoteSession>(environment, fs);
  for (const pb::SessionVariable& variable : request.variables()) session->NoteEnvironmentNames(variable.value());
  std::string causes;
  for (const pb::WorkerInfo& worker : workers) {
    // A statement is never sent twice: the first may have committed.
    session->channel_ = std::make_unique<rpc::Channel>(
        [endpoint = rpc::Endpoint{worker.address(), login.namenode.credentials}] { return endpoint; },
        rpc::ChannelOptions{.retry_for = {}, .timeout = rpc::kNoTimeout});
    const auto opened = session->channel_->Call(hiveql::kOpenSession, request, std::chrono::seconds(20));
    if (opened) {
      session->prompt_ = opened->prompt();
      return session;
    }
    if (!HasCode(opened, Code::kUnavailable) && !HasCode(opened, Code::kTimedOut)) {
      return std::unexpected(opened.error());
    }
    causes += Format(" ({})", opened.error().message);
  }
  return Fail(Code::kUnavailable, "no worker is running{}; `skep cluster start` restarts servers that are down",
              causes);
}

RemoteSession::RemoteSession(const CommandEnvironment& environment, std::shared_ptr<FileSystem> fs)
    : environment_(environment), fs_(std::move(fs)) {}

Result<pb::StatementStep> RemoteSession::Run(const hiveql::ScriptStatement& statement) {
  pb::StatementRequest request;
  request.set_text(statement.text);
  request.set_line(statement.line);
  request.set_column(statement.column);
  NoteEnvironmentNames(statement.text);
  for (const std::string& name : environment_names_) {
    pb::SessionVariable& variable = *request.add_environment();
    variable.set_name(name);
    variable.set_value(std::getenv(name.c_str()));
  }
  StatementWatcher watcher(*channel_, environment_.errors);
  return Follow(request, watcher);
}

Result<void> RemoteSession::RunJob(const pb::StatementRequest& request) {
  StatementWatcher watcher(*channel_, environment_.errors);
  TRY_ASSIGN(const pb::StatementStep last, Follow(request, watcher));
  return hiveql::OutcomeOf(last.end());
}

Result<pb::StatementStep> RemoteSession::Follow(const pb::StatementRequest& request, StatementWatcher& watcher) {
  Result<pb::StatementStep> step = channel_->Call(hiveql::kRunStatement, request);
  while (step) {
    if (!step->output().empty() || !step->notices().empty() ||
        step->action_case() != pb::StatementStep::ACTION_NOT_SET) {
      watcher.HideProgress(/*for_good=*/!step->output().empty() && ::isatty(environment_.output) == 1);
    }
    TRY(Print(*step));
    if (step->has_end()) prompt_ = step->end().prompt();
    if (step->has_end() || step->has_source()) return step;
    pb::ContinueRequest next;
    hiveql::SetOutcome(next, Act(*step, request.text()));
    step = channel_->Call(hiveql::kContinueStatement, next);
  }
  return WithContext(std::move(step), "the worker was lost; a change was made either whole or not at all");
}

std::vector<std::string> RemoteSession::Complete(std::string_view before, std::string_view word,
                                                 std::string_view after) {
  pb::CompletionRequest request;
  request.set_before(before);
  request.set_word(word);
  request.set_after(after);
  const Result<pb::Completions> reply = channel_->Call(hiveql::kCompleteWord, request, std::chrono::seconds(3));
  if (!reply) return {};
  return {reply->words().begin(), reply->words().end()};
}

const Config& RemoteSession::config() const { return fs_->config(); }

void RemoteSession::NoteEnvironmentNames(std::string_view text) {
  constexpr std::string_view kPrefix = "env:";
  for (size_t at = text.find(kPrefix); at != std::string_view::npos; at = text.find(kPrefix, at)) {
    at += kPrefix.size();
    std::string name(text.substr(at, text.find_first_of("}: \n", at) - at));
    if (std::getenv(name.c_str()) != nullptr) environment_names_.insert(std::move(name));
  }
}

Result<void> RemoteSession::Print(const pb::StatementStep& step) const {
  const Result<void> written = WriteAll(environment_.output, step.output());
  if (HasCode(written, Code::kUnavailable)) return Fail(Code::kCancelled, "the output was closed");
  TRY(WithContext(written, "standard output"));
  for (const std::string& notice : step.notices()) TRY(WriteAll(environment_.errors, notice + '\n'));
  return {};
}

Result<void> RemoteSession::Act(const pb::StatementStep& step, std::string_view statement) const {
  if (step.has_program()) {
    if (statement.starts_with('!')) return RunProgram(step.program(), environment_);
    return Fail(Code::kPermissionDenied,
                "a program runs only if the statement itself starts with !, not a variable in it");
  }
  if (step.has_upload()) return UploadLocalFiles(*fs_, step.upload().local(), step.upload().cluster_folder());
  if (step.has_download()) return DownloadExport(*fs_, step.download().cluster_folder(), step.download().local());
  if (step.has_keep_download()) return FinishExport(step.keep_download(), /*keep=*/true);
  if (step.has_discard_download()) return FinishExport(step.discard_download(), /*keep=*/false);
  if (!step.has_dfs()) return {};
  CommandEnvironment shared = environment_;
  shared.connect = [this](std::string_view) { return fs_; };
  const int code = RunFsCommand(std::vector(step.dfs().words().begin(), step.dfs().words().end()), shared);
  if (code != 0) return Fail(Code::kFailedPrecondition, "dfs failed with exit code {}", code);
  return {};
}

}  // namespace skep

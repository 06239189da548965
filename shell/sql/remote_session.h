#pragma once

#include <memory>
#include <string>

#include "client/commands/fs_shell.h"
#include "common/config.h"
#include "common/result.h"
#include "common/rpc/channel.h"
#include "hiveql/protocol/actions.h"
#include "hiveql/protocol/methods.h"
#include "hiveql/protocol/script.h"
#include "shell/sql/statement_watcher.h"

namespace skep {

// A session on one of the cluster's workers. It prints results as they come, and does the local part of statements.
class RemoteSession {
 public:
  // Sees each step first, and clears the output or the action if it deals with them. Its failure is the job's.
  using StepHandler = std::function<Result<void>(pb::StatementStep&)>;

  // `environment` must outlive the session.
  static Result<std::unique_ptr<RemoteSession>> Open(const CommandEnvironment& environment,
                                                     const pb::OpenSessionRequest& request);
  RemoteSession(const CommandEnvironment& environment, std::shared_ptr<FileSystem> fs);

  // Returns the last step, which is an end or a file to source. An error means that the session cannot go on:
  // kCancelled if the reader of the output has gone.
  Result<pb::StatementStep> Run(const hiveql::ScriptStatement& statement);
  // Runs a request in another language than HiveQL, and returns its outcome.
  Result<void> RunJob(const pb::StatementRequest& request, const StepHandler& handle = {});

  // For the editor: any failure gives no words.
  std::vector<std::string> Complete(std::string_view before, std::string_view word, std::string_view after);
  const std::string& prompt() const { return prompt_; }
  const Config& config() const;
  FileSystem& fs() const { return *fs_; }

 private:
  // Opens the session, as it last was, on any worker.
  Result<void> Attach();
  // Moves the session first, if its worker has stopped or is stopping.
  Result<pb::StatementStep> Submit(const pb::StatementRequest& request, const StepHandler& handle = {});
  Result<pb::StatementStep> Follow(const pb::StatementRequest& request, StatementWatcher& watcher,
                                   const StepHandler& handle);
  void Remember(const pb::StatementStep::End& end);
  Result<void> Print(const pb::StatementStep& step) const;

  const CommandEnvironment& environment_;
  const std::shared_ptr<FileSystem> fs_;
  std::unique_ptr<rpc::Channel> channel_;
  hiveql::MentionedEnvironment mentioned_;
  std::string prompt_;
  pb::OpenSessionRequest state_;
  bool anchored_ = false;
};

}  // namespace skep

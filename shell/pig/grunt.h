#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shell/pig/preprocessor.h"
#include "shell/sql/remote_session.h"

namespace skep::pig {

// Pig's shell. It runs its own commands, and sends the statements between them to a session on a worker.
class Grunt {
 public:
  struct Options {
    bool local = false;      // Paths without a scheme are this machine's.
    bool check = false;      // Nothing is run.
    bool multiquery = true;  // Consecutive stores run together.
    pb::OpenSessionRequest session;
  };

  // `environment` must outlive it.
  static Result<Grunt> Open(const CommandEnvironment& environment, Options options, Preprocessor preprocessor);

  Preprocessor& preprocessor() { return preprocessor_; }
  // Stops at the first failure.
  Result<void> Run(std::span<const Piece> pieces);
  // Prompts, and goes on after a failure.
  void RunTerminal();

 private:
  Grunt(CommandEnvironment environment, Options options, Preprocessor preprocessor);

  Result<void> Send(std::span<const Piece> statements);
  Result<void> RunCommand(const Piece& command);
  Result<void> RunScript(std::span<const std::string> words, bool shares_aliases);
  Result<void> ChangeFolder(std::span<const std::string> words);
  Result<void> Cat(std::span<const std::string> paths);
  // Runs `hadoop fs` with `options` and then `operands`. Unless `prints`, its output is a remark.
  Result<void> Fs(std::vector<std::string> options, std::span<const std::string> operands, bool prints = true);

  std::shared_ptr<const CommandEnvironment> environment_;  // Connects only once.
  Options options_;
  Preprocessor preprocessor_;
  std::unique_ptr<RemoteSession> session_;
  std::string home_;  // These two are URLs.
  std::string folder_;
  std::vector<std::string> history_;
  int depth_ = 0;
  bool quit_ = false;
};

}  // namespace skep::pig

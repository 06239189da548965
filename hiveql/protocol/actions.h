// What a worker asks of the side that sent a statement.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "client/commands/fs_shell.h"
#include "common/result.h"
#include "hiveql/protocol/session.pb.h"

namespace skep::hiveql {

// Does the step's transfer, `dfs` command or program, if it has one. `statement` is the text that was sent.
Result<void> PerformAction(const pb::StatementStep& step, std::string_view statement,
                           const std::shared_ptr<FileSystem>& fs, CommandEnvironment environment);

// The variables of this process's environment that a session's text has named.
class MentionedEnvironment {
 public:
  void Note(std::string_view text);
  // Notes the request's text, and adds them all to it.
  void AddTo(pb::StatementRequest& request);

 private:
  std::set<std::string> names_;
};

}  // namespace skep::hiveql

#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "common/identity.h"
#include "common/result.h"
#include "mrexec/code/code.pb.h"

namespace skep::mrexec {

struct CodePolicy {
  std::filesystem::path folder;      // Holds the workspaces.
  std::vector<std::string> trusted;  // Users, and groups as @name, who may run code besides the superuser.
};

// Where one statement's code runs on one worker: local copies of its files, removed with this. Thread-safe.
class Workspace {
 public:
  using Download = std::function<Result<void>(const std::string& cluster_file, const std::string& local_file)>;
  using ShippedFiles = google::protobuf::RepeatedPtrField<pb::ShippedFile>;

  // `policy` must outlive the workspace.
  Workspace(const CodePolicy& policy, Identity user, Download download)
      : policy_(policy), user_(std::move(user)), download_(std::move(download)) {}
  ~Workspace();

  // Refuses a user who may not run code.
  [[nodiscard]] Result<void> CheckUser() const;
  // A folder that holds these files of the cluster. Every way to run code starts here, so this checks the user.
  Result<std::filesystem::path> FolderWith(const std::vector<std::string>& files);
  // A new folder with links to these files, in which one task may write as it likes. The caller may remove it.
  Result<std::filesystem::path> TaskFolder(const ShippedFiles& files, const std::stop_token& stop);

 private:
  Result<std::filesystem::path> SharedFolder(const ShippedFiles& files, const std::stop_token& stop);
  Result<std::filesystem::path> NewFolder();

  const CodePolicy& policy_;
  const Identity user_;
  const Download download_;
  std::mutex mutex_;
  std::filesystem::path root_;  // Empty until it is needed. Guarded by mutex_, as are the rest.
  uint64_t folders_made_ = 0;
  std::map<std::vector<std::string>, std::filesystem::path> folders_;  // By their serialised files.
};

// While one lives, users' code that this thread evaluates runs in `workspace` and ends on `stop`. Expressions are
// evaluated in many places, from the folding of constants to a join's condition, and few of those know the query.
class CodeScope {
 public:
  // `workspace` may be null.
  CodeScope(Workspace* workspace, std::stop_token stop);
  CodeScope(const CodeScope&) = delete;
  CodeScope& operator=(const CodeScope&) = delete;
  ~CodeScope();

  // The innermost one that has a workspace.
  static Result<const CodeScope*> Current();

  Workspace* const workspace;
  const std::stop_token stop;

 private:
  const CodeScope* const outer_;
};

}  // namespace skep::mrexec

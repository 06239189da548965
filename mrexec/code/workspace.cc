#include "mrexec/code/workspace.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/random.h"
#include "common/text.h"
#include "mrexec/code/child.h"

namespace skep::mrexec {
namespace {

thread_local const CodeScope* current_scope = nullptr;

bool MayRunCode(const Identity& user, std::span<const std::string> trusted) {
  return user.superuser || std::ranges::any_of(trusted, [&](std::string_view entry) {
           return entry.starts_with('@') ? user.InGroup(entry.substr(1)) : entry == user.user;
         });
}

// Unlike MakeFolders, it does not wait for the disk.
Result<void> CreateFolders(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return ErrnoError(error.value(), folder.native());
  return {};
}

Result<void> Unpack(const std::filesystem::path& archive, const std::filesystem::path& folder,
                    const std::stop_token& stop) {
  SpawnOptions spawn{.arguments = {"tar", "--no-same-owner", "-xf", archive}, .folder = folder};
  if (const std::string suffix = ToLower(archive.extension().native()); suffix == ".zip" || suffix == ".jar") {
    spawn.arguments = {"unzip", "-q", archive};
  }
  const std::string name = Format("{} of the archive {}", spawn.arguments.front(), archive.filename().native());
  TRY_ASSIGN(const auto child, Child::Start({.name = name, .spawn = spawn, .private_pipes = true, .stop = stop}));
  return child->AwaitSuccess();
}

}  // namespace

Workspace::~Workspace() {
  std::error_code ignored;
  if (!root_.empty()) std::filesystem::remove_all(root_, ignored);
}

Result<void> Workspace::CheckUser() const {
  if (MayRunCode(user_, policy_.trusted)) return {};
  return Fail(Code::kPermissionDenied,
              "{} may not run code on workers; the cluster's owner can add them to may_run_code in the [worker] "
              "section of the configuration",
              user_.user);
}

Result<std::filesystem::path> Workspace::FolderWith(const std::vector<std::string>& files) {
  ShippedFiles shipped;
  for (const std::string& path : files) {
    pb::ShippedFile& file = *shipped.Add();
    file.set_path(path);
    file.set_name(std::filesystem::path(path).filename());
  }
  const std::scoped_lock lock(mutex_);
  return SharedFolder(shipped, {});
}

Result<std::filesystem::path> Workspace::TaskFolder(const ShippedFiles& files, const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  TRY_ASSIGN(const std::filesystem::path shared, SharedFolder(files, stop));
  TRY_ASSIGN(const std::vector<std::string> names, ListFolder(shared));
  TRY_ASSIGN(std::filesystem::path folder, NewFolder());
  for (const std::string& name : names) {
    const std::filesystem::path target = ".." / shared.filename() / name;
    if (::symlink(target.c_str(), (folder / name).c_str()) != 0) return FailErrno("link {}", name);
  }
  return folder;
}

Result<std::filesystem::path> Workspace::SharedFolder(const ShippedFiles& files, const std::stop_token& stop) {
  TRY(CheckUser());
  std::vector<std::string> key;
  for (const pb::ShippedFile& file : files) key.push_back(file.SerializeAsString());
  if (const auto known = folders_.find(key); known != folders_.end()) return known->second;
  TRY_ASSIGN(const std::filesystem::path folder, NewFolder());
  for (const pb::ShippedFile& file : files) {
    const std::filesystem::path name(file.name());
    if (!name.is_relative() || std::ranges::contains(name, "..")) {
      return Fail(Code::kInvalidArgument, "a shipped file cannot be named {}", file.name());
    }
    std::filesystem::path copy = folder / name;
    TRY(CreateFolders(file.unpack() ? copy : copy.parent_path()));
    if (file.unpack()) {
      TRY_ASSIGN(copy, NewFolder());
      copy /= std::filesystem::path(file.path()).filename();
    }
    TRY(download_(file.path(), copy));
    if (::chmod(copy.c_str(), 0700) != 0) return FailErrno("{}", copy.native());
    if (file.unpack()) TRY(Unpack(std::filesystem::absolute(copy), folder / name, stop));
  }
  return folders_[key] = folder;
}

Result<std::filesystem::path> Workspace::NewFolder() {
  if (root_.empty()) root_ = policy_.folder / ToHex(RandomBytes(8));
  std::filesystem::path folder = root_ / std::to_string(++folders_made_);
  TRY(CreateFolders(folder));
  return folder;
}

CodeScope::CodeScope(Workspace* workspace, std::stop_token stop)
    : workspace(workspace), stop(std::move(stop)), outer_(current_scope) {
  if (workspace != nullptr) current_scope = this;
}

CodeScope::~CodeScope() { current_scope = outer_; }

Result<const CodeScope*> CodeScope::Current() {
  if (current_scope == nullptr) return Fail(Code::kUnsupported, "users' code cannot run in this place");
  return current_scope;
}

}  // namespace skep::mrexec

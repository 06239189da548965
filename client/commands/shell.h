#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/commands/console.h"
#include "client/commands/fs_shell.h"
#include "client/commands/settings.h"
#include "client/store.h"
#include "common/path.h"
#include "common/result.h"

namespace skep::commands {

// A path that a command works on, whether or not anything is there.
struct Item {
  // With scheme and address.
  std::string Uri() const;
  bool is_local() const;
  bool is_folder() const { return entry && entry->is_folder; }
  // The entry `name` of this folder, not yet looked up.
  Item Child(std::string_view name) const;
  Item Child(Entry child) const;

  Store* store = nullptr;
  std::string shown;  // In the form that the user chose: relative, absolute or with a scheme.
  std::string path;
  std::optional<Entry> entry;
};

// "`shown': No such file or directory", and so on for kAlreadyExists, kIsADirectory, kNotADirectory and kNotEmpty.
std::unexpected<Error> PathError(Code code, std::string_view shown);
// Fails if the folder that would hold `item` is missing. A name that ends in a slash is that folder itself.
Result<void> RequireParent(const Item& item);

// For what only the cluster has.
struct ClusterPath {
  FileSystem& cluster;
  Path path;
};
// kUnsupported, naming `feature`, for an item that is local or on another cluster.
Result<ClusterPath> OnCluster(const Item& item, std::string_view feature);

using Visit = std::function<Result<void>(const Item&)>;

// One run of one command: finds its paths, walks them, and keeps its exit code.
// Report, stopped and the console are thread-safe.
class Shell {
 public:
  static constexpr int kFailure = 1;
  static constexpr int kMisuse = 255;

  Shell(std::string_view command, Settings settings, const CommandEnvironment& environment, Console& console);

  const std::string& command() const { return command_; }
  const Settings& settings() const { return settings_; }
  Console& console() { return console_; }
  int input() const { return environment_.input; }
  int exit_code() const { return exit_code_; }
  bool misused() const { return misused_; }

  // Prints a failure and goes on.
  void Report(const Result<void>& outcome);
  void Warn(std::string_view text);
  void FailSilently(int exit_code = kFailure) { exit_code_ = exit_code; }
  // Marks a failure as a wrong command line, which ends the command. Return it.
  std::unexpected<Error> Misuse(std::string message);
  template <typename T>
  Result<T> OrMisuse(Result<T> result) {
    if (!result) return Misuse(std::move(result.error().message));
    return result;
  }
  // Makes the loops below end early.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

  // Connects at the first call, as HADOOP_USER_NAME if that is set. kUnsupported if -fs names something else.
  Result<FileSystem*> Cluster();

  // One path, taken literally. One that has no scheme is on the default store, or for ResolveLocal on this machine.
  Result<Item> Resolve(const std::string& text);
  Result<Item> ResolveLocal(const std::string& text);
  // What a glob matches, which may be nothing. A path without wildcards gives one item even if it is missing.
  Result<std::vector<Item>> Expand(const std::string& pattern);
  // Expands each in turn, and reports those that are malformed or, unless `forgive`, match nothing.
  Result<std::vector<Item>> ExpandAll(std::span<const std::string> patterns, bool forgive = false);

  // These report each item's failure and go on. Without `on_missing`, a missing item is a failure.
  void ForEach(std::span<const Item> items, const Visit& visit, const Visit& on_missing = {});
  Result<void> ForEachMatch(std::span<const std::string> patterns, const Visit& visit, const Visit& on_missing = {});
  Result<void> ForEachChild(const Item& folder, const Visit& visit);
  // ForEachMatch, which if `recursive` goes on to all that is below, parents first, passing over symbolic links.
  Result<void> WalkMatches(std::span<const std::string> patterns, bool recursive, const Visit& visit);
  // Fails if going into `folder` from the walk under way would loop, or lead too deep.
  Result<void> CheckDescent(const Item& folder) const;
  // How many calls of ForEachChild are under way.
  size_t depth() const { return ancestors_.size(); }

 private:
  struct Operand {
    Location location;
    Store* store;
    std::string folder;  // Where its path starts.
  };

  Result<Operand> ParseOperand(const std::string& text, const Location& default_store);
  Result<Item> LookUp(const std::string& text, const Location& default_store);
  Result<Store*> StoreOf(const Location& location);

  const std::string command_;
  const Settings settings_;
  const CommandEnvironment& environment_;
  Console& console_;
  std::shared_ptr<FileSystem> cluster_;
  std::unique_ptr<Store> cluster_store_;
  const std::unique_ptr<Store> local_store_ = MakeLocalStore();
  std::map<std::string, std::unique_ptr<Store>> other_clusters_;  // By address.
  std::vector<uint64_t> ancestors_;
  std::atomic<int> exit_code_ = 0;
  std::atomic<bool> stopped_ = false;
  bool misused_ = false;
};

}  // namespace skep::commands

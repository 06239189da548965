#include <thread>

#include "client/file_system.h"
#include "common/text.h"
#include "shell/admin/admin.h"
#include "shell/admin/datanode_report.h"
#include "shell/admin/tool.h"

namespace skep {
namespace commands {
namespace {

constexpr auto kSafeModePollPeriod = std::chrono::milliseconds(200);

template <typename Request>
Result<void> Call(Shell& shell, rpc::Method<Request, pb::Empty> method, const Request& request) {
  TRY_ASSIGN(FileSystem * cluster, shell.Cluster());
  TRY(cluster->Call(method, request));
  return {};
}

Result<void> SafeMode(Shell& shell, Arguments& arguments) {
  const std::string action = ToLower(arguments.operands.front());
  if (action == "enter" || action == "leave" || action == "forceexit") {
    pb::SafeModeRequest request;
    request.set_on(action == "enter");
    TRY(Call(shell, nn::kSetSafeMode, request));
  } else if (action != "get" && action != "wait") {
    return shell.Misuse(Format("Unknown action {}", arguments.operands.front()));
  }
  TRY_ASSIGN(FileSystem * cluster, shell.Cluster());
  for (;; std::this_thread::sleep_for(kSafeModePollPeriod)) {
    TRY_ASSIGN(const pb::ClusterReport report, cluster->Report());
    if (action == "wait" && report.safe_mode()) continue;
    shell.console().Line("Safe mode is {}", report.safe_mode() ? "ON" : "OFF");
    return {};
  }
}

enum class Quota { kNames, kSpace };

// A limit of 0 clears it.
Result<void> ChangeQuota(Shell& shell, const Arguments& arguments, Quota quota, int64_t limit) {
  pb::SetAttributesOp change;
  if (quota == Quota::kNames) change.set_name_quota(limit);
  if (quota == Quota::kSpace) change.set_space_quota(limit);
  return shell.ForEachMatch(arguments.operands, [&](const Item& item) -> Result<void> {
    if (!item.is_folder()) return PathError(Code::kNotADirectory, item.shown);
    TRY_ASSIGN(const ClusterPath at, OnCluster(item, "quotas"));
    return at.cluster.SetAttributes(at.path, change);
  });
}

template <Quota kQuota>
Result<void> SetQuota(Shell& shell, Arguments& arguments) {
  const std::string text = arguments.TakeFirst();
  const std::optional<int64_t> limit = kQuota == Quota::kNames ? ParseInt(text) : ParseSize(text);
  if (!limit || *limit < 1) return shell.Misuse(Format("\"{}\" is not a valid value for a quota.", text));
  return ChangeQuota(shell, arguments, kQuota, *limit);
}

template <Quota kQuota>
Result<void> ClearQuota(Shell& shell, Arguments& arguments) {
  return ChangeQuota(shell, arguments, kQuota, 0);
}

template <bool kCancel>
Result<void> Decommission(Shell& shell, Arguments& arguments) {
  for (const std::string& datanode : arguments.operands) {
    pb::DecommissionRequest request;
    request.set_datanode(datanode);
    request.set_cancel(kCancel);
    TRY(Call(shell, nn::kDecommission, request));
    shell.console().Line("{} {}", datanode,
                         kCancel ? "is in service" : "is leaving service; -report shows when it has");
  }
  return {};
}

Result<void> Backup(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(const std::string folder, ResolveLocalPath(arguments.operands.front()));
  pb::BackupRequest request;
  request.set_folder(folder);
  TRY(Call(shell, nn::kBackup, request));
  shell.console().Line("The namenode's backup is in {}", folder);
  return {};
}

Result<void> PurgeUnknownBlocks(Shell& shell, Arguments& /*arguments*/) {
  TRY(Call(shell, nn::kPurgeUnknownBlocks, pb::Empty()));
  shell.console().Line("The datanodes will delete the blocks that the namenode does not know");
  return {};
}

const Commands& AdminCommands() {
  constexpr Syntax kNone{.max_operands = 0};
  constexpr Syntax kOne{.min_operands = 1, .max_operands = 1};
  constexpr Syntax kSome{.min_operands = 1};
  constexpr Syntax kLimit{.min_operands = 2, .dashed_operands = true};
  static const Commands kCommands = {
      {"report",
       "[-live] [-dead] [-decommissioning]",
       "Shows capacity, the blocks that wait for healing, and each datanode.",
       {.max_operands = 0, .flags = "live dead decommissioning"},
       Report},
      {"printTopology", "", "Lists the datanodes by rack.", kNone, PrintTopology},
      {"safemode", "<enter | leave | get | wait | forceExit>",
       "In safe mode the namespace is read-only, and no replica is copied or deleted.", kOne, SafeMode},
      {"setQuota", "<quota> <dirname>...", "Limits the files and folders in a tree, the top one included.", kLimit,
       SetQuota<Quota::kNames>},
      {"clrQuota", "<dirname>...", "Removes that limit.", kSome, ClearQuota<Quota::kNames>},
      {"setSpaceQuota", "<quota> <dirname>...", "Limits the bytes of all replicas in a tree: 500m, 2t.", kLimit,
       SetQuota<Quota::kSpace>},
      {"clrSpaceQuota", "<dirname>...", "Removes that limit.", kSome, ClearQuota<Quota::kSpace>},
      {"decommission", "<datanode>...", "Copies a datanode's replicas to the others. Name it by id or by host:port.",
       kSome, Decommission<false>},
      {"recommission", "<datanode>...", "Puts it back in service.", kSome, Decommission<true>},
      {"backup", "<folder>", "Copies the namespace and the catalog to a new folder on the namenode's host.", kOne,
       Backup},
      {"purgeUnknownBlocks", "", "After a restore, deletes for good the blocks of files that the backup did not have.",
       kNone, PurgeUnknownBlocks}};
  return kCommands;
}

Result<void> DfsAdmin(Shell& shell, Arguments& arguments) {
  const std::string word = arguments.TakeFirst();
  const Command* command = word.starts_with('-') ? FindCommand(AdminCommands(), word.substr(1)) : nullptr;
  if (command == nullptr) return shell.Misuse(Format("The command {} is not supported", word));
  TRY_ASSIGN(Arguments own, shell.OrMisuse(Arguments::Parse(arguments.operands, command->syntax)));
  return command->run(shell, own);
}

}  // namespace
}  // namespace commands

int RunDfsAdmin(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  return commands::RunToolOfCommands("dfsadmin", commands::AdminCommands(),
                                     "Example: skep dfsadmin -setSpaceQuota 10g /user/alice", commands::DfsAdmin,
                                     arguments, environment);
}

}  // namespace skep

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/leases.h"
#include "client/streams/patience.h"
#include "common/config.h"
#include "common/identity.h"
#include "common/namenode_methods.h"
#include "common/path.h"
#include "common/result.h"
#include "common/rpc/channel.h"

namespace skep {

class DatanodePool;

struct MkdirOptions {
  bool make_parents = true;           // As mkdir -p: an existing folder is no error.
  std::optional<uint32_t> mode = {};  // Exact, if given. By default 0777 less the umask.
  uint32_t umask = 022;
};

struct ListOptions {
  const Pin* pin = nullptr;
  bool with_blocks = false;      // Of every file that has been closed at least once; all must be readable.
  bool skip_hidden = false;      // Names that start with '_' or '.'.
  bool without_entries = false;  // Makes the call a Stat of many paths.
};

// One user's connection to a cluster's namespace. Thread-safe; concurrent calls share round trips and commits.
// A change is durable when its call returns, and is applied once even if the namenode restarts meanwhile.
// File contents are read and written with client/streams/.
class FileSystem {
 public:
  // As the user who runs this process, or as `proxy_user` if that user is a superuser.
  // kUnavailable at once if no namenode runs; later calls wait for one that is restarting.
  static Result<std::unique_ptr<FileSystem>> Connect(const Config& config, std::string_view proxy_user = {});
  // For servers, which can act as anyone.
  static Result<std::unique_ptr<FileSystem>> Connect(const Config& config, const Secret& secret,
                                                     const Identity& identity);
  ~FileSystem();

  const Config& config() const { return config_; }
  const Identity& identity() const { return identity_; }
  const std::string& user() const { return identity().user; }
  // The namenode's host:port when this connected.
  const std::string& address() const { return address_; }
  DatanodePool& datanodes() { return *datanodes_; }

  // Any call of common/namenode_methods.h, for those that have no wrapper below.
  template <typename Request, typename Reply>
  Result<Reply> Call(rpc::Method<Request, Reply> method, const Request& request) const {
    // The kernel tells a mount of a file's last close only after the program has gone on.
    for (Patience patience(kCloseLag);;) {
      Result<Reply> reply = channel_->Call(method, request);
      if (!HasCode(reply, Code::kBusy) || !patience.Wait()) return reply;
    }
  }

  // kNotFound if nothing is there. A folder's status has its subtree's totals and its quotas.
  Result<pb::FileStatus> Stat(const Path& path, const Pin* pin = nullptr);
  // Follows no symbolic link, whether at the end of the path or within it.
  Result<pb::FileStatus> StatName(const Path& path);
  // `access` is a sum of 4 (read), 2 (write) and 1 (execute).
  Result<void> CheckAccess(const Path& path, uint32_t access);
  // All of a file's blocks, with read tokens. kIsADirectory for a folder.
  Result<pb::LocatedFile> Locate(const Path& path, const Pin* pin = nullptr);

  // Visits a folder's entries in name order, holding one page at a time, until `visit` fails. A file has none.
  Result<void> ForEachEntry(const Path& folder, const std::function<Result<void>(pb::FileStatus&)>& visit);
  Result<std::vector<pb::FileStatus>> List(const Path& folder);
  // One whole listing for each path, in as few round trips as fit. That of a missing path has no status.
  Result<std::vector<pb::FolderListing>> ListMany(std::span<const Path> paths, const ListOptions& options);

  // Applies all of the operations or none. kConflict if a requirement fails.
  Result<pb::CommitReply> Commit(const pb::Transaction& transaction);

  // Each of these is a transaction of one operation; common/proto/mutations.proto has the details.
  Result<void> Mkdir(const Path& path, const MkdirOptions& options = {});
  Result<void> Rename(const Path& from, const Path& to, bool overwrite = false);
  Result<void> Delete(const Path& path, bool recursive = false);
  // Mode, owner, group, times, replication and quotas. The `path` of `changes` is ignored.
  Result<void> SetAttributes(const Path& path, pb::SetAttributesOp changes);
  Result<void> Concat(const Path& path, std::span<const Path> sources);
  Result<void> ChangeAcl(const Path& path, pb::ChangeAclOp::Action action, std::span<const pb::AclEntry> entries = {});
  // No value removes the attribute.
  Result<void> ChangeXattr(const Path& path, std::string_view name, std::optional<std::string_view> value);

  Result<pb::AclReply> GetAcl(const Path& path);
  Result<pb::XattrsReply> GetXattrs(const Path& path);
  // Takes an open file from its writer. Returns whether it is closed yet; ask again until it is.
  Result<bool> RecoverLease(const Path& path);

  // For `holder`, see ReleaseHolderOp.
  Lease NewLease(uint32_t holder = 0);
  // For servers and the superuser.
  Result<Pin> CreatePin();
  Result<Scratch> CreateScratch();

  // Records are for delegated and service identities only. A missing one has version 0.
  Result<pb::Record> GetRecord(std::string_view key, const Pin* pin = nullptr);
  Result<std::vector<pb::Record>> GetRecords(std::span<const std::string> keys, const Pin* pin = nullptr);
  // In key order, at most `limit` of them.
  Result<std::vector<pb::Record>> ScanRecords(std::string_view prefix, const Pin* pin = nullptr,
                                              std::string_view start_after = {}, size_t limit = SIZE_MAX);

  // Capacity, defaults, safe mode and every datanode.
  Result<pb::ClusterReport> Report(bool count_blocks = false);
  Result<std::vector<pb::WorkerInfo>> ListWorkers();

 private:
  static constexpr std::chrono::milliseconds kCloseLag{300};

  FileSystem(Config config, Identity identity, const rpc::Endpoint& namenode, rpc::Resolver resolver);

  Config config_;
  Identity identity_;
  std::string address_;
  std::unique_ptr<rpc::Channel> channel_;
  std::unique_ptr<DatanodePool> datanodes_;
  std::unique_ptr<LeaseRenewer> renewer_;
};

// The path that names an inode wherever it has moved to.
Path InodePath(uint64_t inode);

}  // namespace skep

#include "client/commands/preserve.h"

#include "client/file_system.h"
#include "client/hdfs/hdfs_store.h"
#include "common/supergroup.h"
#include "common/text.h"

namespace skep::commands {
namespace {

Result<std::vector<pb::AclEntry>> AclOf(const Item& item) {
  if (auto* other = dynamic_cast<hdfs::HdfsStore*>(item.store)) return other->GetAcl(item.path);
  TRY_ASSIGN(const ClusterPath at, OnCluster(item, "ACLs"));
  TRY_ASSIGN(const pb::AclReply acl, at.cluster.GetAcl(at.path));
  return std::vector(acl.entries().begin(), acl.entries().end());
}

Result<pb::XattrsReply> XattrsOf(const Item& item) {
  if (auto* other = dynamic_cast<hdfs::HdfsStore*>(item.store)) return other->GetXattrs(item.path);
  TRY_ASSIGN(const ClusterPath at, OnCluster(item, "extended attributes"));
  return at.cluster.GetXattrs(at.path);
}

Result<void> CopyAcl(const Item& source, const Item& target) {
  TRY_ASSIGN(const std::vector<pb::AclEntry> acl, AclOf(source));
  TRY_ASSIGN(const ClusterPath to, OnCluster(target, "ACLs"));
  return to.cluster.ChangeAcl(to.path, pb::ChangeAclOp::SET, acl);
}

Result<void> CopyXattrs(const Item& source, const Item& target) {
  TRY_ASSIGN(const pb::XattrsReply reply, XattrsOf(source));
  for (const pb::Xattr& xattr : reply.xattrs()) {
    TRY_ASSIGN(const ClusterPath to, OnCluster(target, "extended attributes"));
    TRY(to.cluster.ChangeXattr(to.path, xattr.name(), xattr.value()));
  }
  return {};
}

}  // namespace

Result<Preserved> Preserved::Parse(std::string_view letters) {
  const std::string chosen = letters.empty() ? "top" : ToLower(letters);
  if (const size_t bad = chosen.find_first_not_of("topax"); bad != std::string::npos) {
    return Fail(Code::kInvalidArgument, "No attribute for {}", letters[bad]);
  }
  return Preserved{.times = chosen.contains('t'),
                   .owner = chosen.contains('o'),
                   .mode = chosen.contains('p') || chosen.contains('a'),
                   .acl = chosen.contains('a'),
                   .xattrs = chosen.contains('x')};
}

// Each step may take away the right to those before it. The owner, which is the likeliest to fail, comes last.
Result<void> Preserved::Apply(const Item& source, const Item& target) const {
  const Entry& entry = *source.entry;
  if (xattrs) TRY(CopyXattrs(source, target));
  if (times) {
    TRY(target.store->SetAttributes(target.path, {.modify_time = entry.modify_time, .access_time = entry.access_time}));
  }
  if (mode) TRY(target.store->SetAttributes(target.path, {.mode = entry.mode}));
  if (acl && entry.has_acl) TRY(CopyAcl(source, target));
  if (!owner) return {};
  Result<void> changed = target.store->SetAttributes(target.path, {.owner = entry.owner, .group = entry.group});
  // A new cluster gives every file this group, and few machines have it.
  if (entry.group == kSupergroup && HasCode(changed, Code::kInvalidArgument)) {
    changed = target.store->SetAttributes(target.path, {.owner = entry.owner});
  }
  return WithContext(std::move(changed), Format("changing ownership of '{}'", target.shown));
}

}  // namespace skep::commands

// Operations on modes, owners, times, quotas, ACLs and extended attributes.
#include "client/commands/attribute_text.h"
#include "client/commands/formatting.h"
#include "common/text.h"
#include "gateway/webhdfs/operation.h"

namespace skep::gateway::webhdfs {
namespace {

Result<Response> Change(const Call& call, pb::SetAttributesOp changes) {
  return call.files->SetAttributes(call.path, std::move(changes)).transform(NoContent);
}

Result<Response> SetPermission(const Call& call) {
  TRY_ASSIGN(const std::optional<uint32_t> mode, call.Permission());
  pb::SetAttributesOp changes;
  changes.set_mode(mode.value_or(0755));
  return Change(call, changes);
}

Result<Response> SetOwner(const Call& call) {
  pb::SetAttributesOp changes;
  if (const std::string owner = call.request.Find("owner").value_or(""); !owner.empty()) changes.set_owner(owner);
  if (const std::string group = call.request.Find("group").value_or(""); !group.empty()) changes.set_group(group);
  if (!changes.has_owner() && !changes.has_group())
    return Fail(Code::kInvalidArgument, "Both owner and group are empty.");
  return Change(call, changes);
}

Result<Response> SetTimes(const Call& call) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  TRY_ASSIGN(const int64_t modified, call.request.Number("modificationtime", -1, -1, INT64_MAX / kNanosPerMilli));
  TRY_ASSIGN(const int64_t accessed, call.request.Number("accesstime", -1, -1, INT64_MAX / kNanosPerMilli));
  pb::SetAttributesOp changes;
  if (modified >= 0) changes.set_modify_time(modified * kNanosPerMilli);
  if (accessed >= 0) changes.set_access_time(accessed * kNanosPerMilli);
  return Change(call, changes);
}

Result<Response> SetReplication(const Call& call) {
  TRY_ASSIGN(const pb::ClusterReport report, call.files->Report());
  TRY_ASSIGN(const int64_t copies, call.request.Number("replication", report.default_replication(), 1, INT16_MAX));
  TRY_ASSIGN(const pb::FileStatus status, StatPath(call));
  if (status.is_folder()) return Boolean(false);
  pb::SetAttributesOp changes;
  changes.set_replication(copies);
  TRY(Change(call, changes));
  return Boolean(true);
}

// The largest number leaves a quota as it is, and -1 clears it.
Result<Response> SetQuota(const Call& call) {
  TRY_ASSIGN(const int64_t names, call.request.Number("namespacequota", INT64_MAX, -1));
  TRY_ASSIGN(const int64_t space, call.request.Number("storagespacequota", INT64_MAX, -1));
  if (names == 0 || space == 0) return Fail(Code::kInvalidArgument, "a quota must be above 0, or -1 for none");
  pb::SetAttributesOp changes;
  if (names != INT64_MAX) changes.set_name_quota(std::max<int64_t>(names, 0));
  if (space != INT64_MAX) changes.set_space_quota(std::max<int64_t>(space, 0));
  return Change(call, changes);
}

Result<Response> CheckAccess(const Call& call) {
  TRY_ASSIGN(const std::string action, call.request.Text("fsaction"));
  for (uint32_t bits = 0; bits < 8; ++bits) {
    if (commands::FormatAccess(bits) == action) return call.files->CheckAccess(call.path, bits).transform(NoContent);
  }
  return Fail(Code::kInvalidArgument, "Invalid value for parameter \"fsaction\": \"{}\" is not of the form r-x",
              action);
}

Result<Response> GetAclStatus(const Call& call) {
  TRY_ASSIGN(const pb::AclReply acl, call.files->GetAcl(call.path));
  const bool has_mask = std::ranges::any_of(acl.entries(), [](const pb::AclEntry& entry) {
    return !entry.is_default() && entry.kind() == pb::AclEntry::MASK;
  });
  // Hadoop leaves out the entries that the mode holds.
  Json entries = Json::array();
  for (const pb::AclEntry& entry : acl.entries()) {
    if (entry.is_default() || !entry.name().empty() || (has_mask && entry.kind() == pb::AclEntry::GROUP)) {
      entries.push_back(commands::FormatAclEntry(entry));
    }
  }
  return JsonResponse({{"AclStatus",
                        {{"entries", entries},
                         {"owner", acl.status().owner()},
                         {"group", acl.status().group()},
                         {"permission", OctalMode(acl.status().mode())},
                         {"stickyBit", (acl.status().mode() & 01000) != 0}}}});
}

template <pb::ChangeAclOp::Action kAction>
Result<Response> ChangeAcl(const Call& call) {
  std::vector<pb::AclEntry> entries;
  if (kAction != pb::ChangeAclOp::REMOVE_ALL && kAction != pb::ChangeAclOp::REMOVE_DEFAULT) {
    TRY_ASSIGN(const std::string spec, call.request.Text("aclspec"));
    TRY_ASSIGN(entries, commands::ParseAclSpec(spec, kAction != pb::ChangeAclOp::REMOVE));
  }
  return call.files->ChangeAcl(call.path, kAction, entries).transform(NoContent);
}

Result<Response> GetXattrs(const Call& call) {
  const std::string encoding = ToLower(call.request.Find("encoding").value_or("text"));
  if (encoding != "text" && encoding != "hex" && encoding != "base64") {
    return Fail(Code::kInvalidArgument, "Invalid value for parameter \"encoding\": \"{}\" is not text, hex or base64",
                encoding);
  }
  std::set<std::string> wanted;
  for (const auto& [name, value] : call.request.parameters) {
    if (name != "xattr.name") continue;
    TRY_ASSIGN(std::string canonical, commands::CanonicalXattrName(value));
    wanted.insert(std::move(canonical));
  }
  TRY_ASSIGN(const pb::XattrsReply reply, call.files->GetXattrs(call.path));
  Json found = Json::array();
  for (const pb::Xattr& xattr : reply.xattrs()) {
    if (!wanted.empty() && !wanted.contains(xattr.name())) continue;
    found.push_back({{"name", xattr.name()}, {"value", commands::EncodeXattr(xattr.value(), encoding)}});
  }
  if (found.size() < wanted.size())
    return Fail(Code::kIoError, "At least one of the attributes provided was not found.");
  return JsonResponse({{"XAttrs", found}});
}

Result<Response> ListXattrs(const Call& call) {
  TRY_ASSIGN(const pb::XattrsReply reply, call.files->GetXattrs(call.path));
  Json names = Json::array();
  for (const pb::Xattr& xattr : reply.xattrs()) names.push_back(xattr.name());
  return JsonResponse({{"XAttrNames", http::JsonText(names)}});
}

Result<Response> SetXattr(const Call& call) {
  pb::Transaction transaction;
  pb::ChangeXattrOp& change = *transaction.add_ops()->mutable_change_xattr();
  change.set_path(call.path.str());
  TRY_ASSIGN(*change.mutable_name(), call.request.Text("xattr.name").and_then(commands::CanonicalXattrName));
  TRY_ASSIGN(*change.mutable_value(), commands::DecodeXattr(call.request.Find("xattr.value").value_or("")));
  const std::string flags = ToUpper(call.request.Find("flag").value_or(""));
  if (flags.contains("CREATE") != flags.contains("REPLACE")) change.set_must_exist(flags.contains("REPLACE"));
  TRY(call.files->Commit(transaction));
  return NoContent();
}

Result<Response> RemoveXattr(const Call& call) {
  TRY_ASSIGN(const std::string name, call.request.Text("xattr.name").and_then(commands::CanonicalXattrName));
  return call.files->ChangeXattr(call.path, name, std::nullopt).transform(NoContent);
}

}  // namespace

Operations AttributeOperations() {
  using Acl = pb::ChangeAclOp;
  return {{"PUT", "SETPERMISSION", SetPermission},
          {"PUT", "SETOWNER", SetOwner},
          {"PUT", "SETTIMES", SetTimes},
          {"PUT", "SETREPLICATION", SetReplication},
          {"PUT", "SETQUOTA", SetQuota},
          {"GET", "CHECKACCESS", CheckAccess},
          {"GET", "GETACLSTATUS", GetAclStatus},
          {"PUT", "MODIFYACLENTRIES", ChangeAcl<Acl::MODIFY>},
          {"PUT", "REMOVEACLENTRIES", ChangeAcl<Acl::REMOVE>},
          {"PUT", "REMOVEDEFAULTACL", ChangeAcl<Acl::REMOVE_DEFAULT>},
          {"PUT", "REMOVEACL", ChangeAcl<Acl::REMOVE_ALL>},
          {"PUT", "SETACL", ChangeAcl<Acl::SET>},
          {"GET", "GETXATTRS", GetXattrs},
          {"GET", "LISTXATTRS", ListXattrs},
          {"PUT", "SETXATTR", SetXattr},
          {"PUT", "REMOVEXATTR", RemoveXattr}};
}

}  // namespace skep::gateway::webhdfs

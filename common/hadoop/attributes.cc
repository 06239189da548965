#include "common/hadoop/attributes.h"

#include <algorithm>
#include <array>

namespace skep::hadoop {
namespace {

constexpr auto kXattrSpaces = std::to_array<std::string_view>({"user", "trusted", "security", "system", "raw"});

// Of an access ACL, they are the owner, others, and the mask or else the owning group.
bool IsHeldByMode(const pb::AclEntry& entry, bool has_mask) {
  return !entry.is_default() && entry.name().empty() && !(has_mask && entry.kind() == pb::AclEntry::GROUP);
}

}  // namespace

Result<int64_t> ToNanoseconds(int64_t milliseconds) {
  int64_t nanoseconds = 0;
  if (__builtin_mul_overflow(milliseconds, 1'000'000, &nanoseconds)) {
    return Fail(Code::kOutOfRange, "the time {} ms is outside the years 1678 to 2262", milliseconds);
  }
  return nanoseconds;
}

uint32_t PermissionBitsOf(const pb::FileStatus& status) {
  return (status.mode() & kModeBits) | (status.has_acl() ? kAclBit : 0);
}

Result<pb::AclEntry> FromHadoop(const AclEntry& entry) {
  if (entry.kind() > pb::AclEntry::OTHER)
    return Fail(Code::kInvalidArgument, "unknown ACL entry type {}", entry.kind());
  pb::AclEntry converted;
  converted.set_is_default(entry.is_default());
  converted.set_kind(static_cast<pb::AclEntry::Kind>(entry.kind()));
  converted.set_name(entry.name());
  converted.set_permissions(entry.permissions());
  return converted;
}

AclStatus ToHadoop(const pb::AclReply& acl) {
  AclStatus converted;
  converted.set_owner(acl.status().owner());
  converted.set_group(acl.status().group());
  converted.set_sticky((acl.status().mode() & 01000) != 0);
  converted.mutable_permission()->set_bits(PermissionBitsOf(acl.status()));
  const bool has_mask = std::ranges::any_of(acl.entries(), [](const pb::AclEntry& entry) {
    return !entry.is_default() && entry.kind() == pb::AclEntry::MASK;
  });
  for (const pb::AclEntry& entry : acl.entries()) {
    if (IsHeldByMode(entry, has_mask)) continue;
    AclEntry& added = *converted.add_entries();
    added.set_kind(entry.kind());
    added.set_is_default(entry.is_default());
    added.set_permissions(entry.permissions());
    if (!entry.name().empty()) added.set_name(entry.name());
  }
  return converted;
}

Result<std::vector<pb::AclEntry>> WholeAclOf(const AclStatus& acl) {
  std::vector<pb::AclEntry> whole;
  for (const AclEntry& entry : acl.entries()) {
    TRY_ASSIGN(whole.emplace_back(), FromHadoop(entry));
  }
  const bool has_mask = !std::ranges::all_of(whole, &pb::AclEntry::is_default);
  const auto add_from_mode = [&](pb::AclEntry::Kind kind, int shift) {
    whole.emplace_back().set_kind(kind);
    whole.back().set_permissions((acl.permission().bits() >> shift) & 7);
  };
  add_from_mode(pb::AclEntry::USER, 6);
  add_from_mode(has_mask ? pb::AclEntry::MASK : pb::AclEntry::GROUP, 3);
  add_from_mode(pb::AclEntry::OTHER, 0);
  return whole;
}

Result<pb::Xattr> FromHadoop(const Xattr& xattr) {
  if (xattr.space() >= kXattrSpaces.size()) {
    return Fail(Code::kInvalidArgument, "unknown XAttr namespace {}", xattr.space());
  }
  pb::Xattr converted;
  converted.set_name(Format("{}.{}", kXattrSpaces[xattr.space()], xattr.name()));
  converted.set_value(xattr.value());
  return converted;
}

Xattr ToHadoop(const pb::Xattr& xattr) {
  const std::string_view name = xattr.name();
  const size_t dot = name.find('.');
  Xattr converted;
  converted.set_space(std::ranges::find(kXattrSpaces, name.substr(0, dot)) - kXattrSpaces.begin());
  converted.set_name(name.substr(dot + 1));
  converted.set_value(xattr.value());
  return converted;
}

}  // namespace skep::hadoop

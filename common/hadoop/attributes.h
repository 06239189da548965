// Times, ACLs and extended attributes, between Hadoop's form and Skep's.
#pragma once

#include <cstdint>
#include <vector>

#include "common/hadoop/client_protocol.pb.h"
#include "common/proto/namespace.pb.h"
#include "common/result.h"

namespace skep::hadoop {

inline constexpr uint32_t kModeBits = 01777;
// Set among the permission bits of what has an ACL.
inline constexpr uint32_t kAclBit = 1 << 12;

constexpr int64_t ToMillis(int64_t nanoseconds) { return nanoseconds / 1'000'000; }
// kOutOfRange beyond the year 2262.
Result<int64_t> ToNanoseconds(int64_t milliseconds);

uint32_t PermissionBitsOf(const pb::FileStatus& status);

Result<pb::AclEntry> FromHadoop(const AclEntry& entry);
AclStatus ToHadoop(const pb::AclReply& acl);
// With the entries that the permission bits hold.
Result<std::vector<pb::AclEntry>> WholeAclOf(const AclStatus& acl);

Result<pb::Xattr> FromHadoop(const Xattr& xattr);
Xattr ToHadoop(const pb::Xattr& xattr);

}  // namespace skep::hadoop

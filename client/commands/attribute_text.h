// ACLs and extended attributes as Hadoop writes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/proto/namespace.pb.h"
#include "common/result.h"

namespace skep::commands {

// "user:alice:rw-,default:group:etl:r-x". Entries that are to be removed have no permissions.
Result<std::vector<pb::AclEntry>> ParseAclSpec(std::string_view spec, bool with_permissions);
std::string FormatAclEntry(const pb::AclEntry& entry);

// The namespace may be in any case.
Result<std::string> CanonicalXattrName(const std::string& name);
// `encoding` is "hex", "base64" or "text".
std::string EncodeXattr(const std::string& value, std::string_view encoding);
Result<std::string> DecodeXattr(const std::string& text);

}  // namespace skep::commands

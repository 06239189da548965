#include "client/commands/attribute_text.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>

#include "client/commands/formatting.h"
#include "common/text.h"

namespace skep::commands {
namespace {

// In the order of pb::AclEntry::Kind.
constexpr std::array<std::string_view, 4> kKinds = {"user", "group", "mask", "other"};

// [default:]kind:[name][:permissions]
Result<pb::AclEntry> ParseEntry(std::string_view text, bool with_permissions) {
  std::vector<std::string_view> fields = Split(text, ':');
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  pb::AclEntry entry;
  entry.set_is_default(!fields.empty() && fields.front() == "default");
  if (entry.is_default()) fields.erase(fields.begin());
  const auto malformed = Fail(Code::kInvalidArgument, "Invalid <aclSpec> : {}", text);
  if (fields.empty()) return malformed;

  const auto* kind = std::ranges::find(kKinds, ToLower(fields[0]));
  if (kind == kKinds.end()) return Fail(Code::kInvalidArgument, "Invalid type of acl in <aclSpec> :{}", text);
  entry.set_kind(static_cast<pb::AclEntry::Kind>(kind - kKinds.begin()));
  if (with_permissions ? fields.size() != 3 : fields.size() > 2) return malformed;
  if (fields.size() > 1) entry.set_name(fields[1]);
  if (!with_permissions) return entry;
  for (uint32_t bits = 0; bits < 8; ++bits) {
    entry.set_permissions(bits);
    if (FormatAccess(bits) == fields[2]) return entry;
  }
  return Fail(Code::kInvalidArgument, "Invalid permission in <aclSpec> : {}", text);
}

}  // namespace

Result<std::vector<pb::AclEntry>> ParseAclSpec(std::string_view spec, bool with_permissions) {
  std::vector<pb::AclEntry> entries;
  for (const std::string_view text : Split(spec, ',')) {
    if (text.empty()) continue;
    TRY_ASSIGN(entries.emplace_back(), ParseEntry(text, with_permissions));
  }
  if (entries.empty()) return Fail(Code::kInvalidArgument, "Missing <acl_spec> entry");
  return entries;
}

std::string FormatAclEntry(const pb::AclEntry& entry) {
  return Format("{}{}:{}:{}", entry.is_default() ? "default:" : "", kKinds[entry.kind() % kKinds.size()], entry.name(),
                FormatAccess(entry.permissions()));
}

Result<std::string> CanonicalXattrName(const std::string& name) {
  constexpr std::array<std::string_view, 5> kNamespaces = {"user", "trusted", "security", "system", "raw"};
  const size_t dot = name.find('.');
  const std::string prefix = ToLower(name.substr(0, dot));
  if (dot == std::string::npos || !std::ranges::contains(kNamespaces, prefix)) {
    return Fail(Code::kInvalidArgument,
                "An XAttr name must be prefixed with user/trusted/security/system/raw, followed by a '.'");
  }
  if (dot + 1 == name.size()) return Fail(Code::kInvalidArgument, "XAttr name cannot be empty.");
  return prefix + name.substr(dot);
}

std::string EncodeXattr(const std::string& value, std::string_view encoding) {
  if (encoding == "hex") return "0x" + ToHex(value);
  if (encoding == "base64") return "0s" + absl::Base64Escape(value);
  return '"' + value + '"';
}

Result<std::string> DecodeXattr(const std::string& text) {
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) return text.substr(1, text.size() - 2);
  const std::string prefix = ToLower(text.substr(0, 2));
  if (prefix != "0x" && prefix != "0s") return text;
  std::string value;
  if (prefix == "0x" ? absl::HexStringToBytes(text.substr(2), &value) : absl::Base64Unescape(text.substr(2), &value)) {
    return value;
  }
  return Fail(Code::kInvalidArgument, "{} is not {}", text, prefix == "0x" ? "hexadecimal" : "base64");
}

}  // namespace skep::commands

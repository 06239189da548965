#include "common/networks.h"

#include <arpa/inet.h>

#include <algorithm>

#include "common/text.h"

namespace skep {
namespace {

std::optional<uint32_t> ParseDottedQuad(const std::string& text) {
  in_addr address{};
  if (::inet_pton(AF_INET, text.c_str(), &address) != 1) return std::nullopt;
  return ntohl(address.s_addr);
}

}  // namespace

Result<Networks> Networks::Parse(std::span<const std::string> texts) {
  Networks parsed;
  for (const std::string& text : texts) {
    const size_t slash = text.find('/');
    const std::optional<uint32_t> address = ParseDottedQuad(text.substr(0, slash));
    const int64_t bits = slash == std::string::npos ? 32 : ParseInt(text.substr(slash + 1)).value_or(-1);
    if (!address || bits < 0 || bits > 32) {
      return Fail(Code::kInvalidArgument, "{:?} is not a network such as \"10.1.0.0/16\"", text);
    }
    const auto mask = static_cast<uint32_t>(UINT64_MAX << (32 - bits));
    // More likely a slip that would trust too many than a way to name the network.
    if ((*address & ~mask) != 0)
      return Fail(Code::kInvalidArgument, "{:?} has bits set beyond the first {}", text, bits);
    parsed.networks_.push_back({*address, mask});
  }
  return parsed;
}

bool Networks::Contains(const std::string& host) const {
  const std::optional<uint32_t> address = ParseDottedQuad(host);
  return address &&
         std::ranges::any_of(networks_, [&](Network each) { return (*address & each.mask) == each.address; });
}

}  // namespace skep

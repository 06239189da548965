#include "gateway/http/site_rules.h"

#include <arpa/inet.h>

#include "common/socket.h"
#include "common/text.h"

namespace skep::gateway::http {
namespace {

std::string_view WithoutPort(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  return colon != std::string_view::npos && ParseInt(authority.substr(colon + 1)) ? authority.substr(0, colon)
                                                                                  : authority;
}

}  // namespace

Result<void> CheckHost(std::string_view host, std::string_view own_url) {
  const std::string name = ToLower(WithoutPort(host));
  in_addr address{};
  if (name == "localhost" || name == "[::1]" ||
      (::inet_pton(AF_INET, name.c_str(), &address) == 1 && IsLoopback(name)) ||
      EqualsIgnoreCase(name, WithoutPort(own_url.substr(own_url.rfind('/') + 1)))) {
    return {};
  }
  return Fail(Code::kPermissionDenied, "the Host \"{}\" is not this server's; use {}", host, own_url);
}

Result<void> CheckSameSite(const Provenance& from, const std::string& site) {
  // A link, an image or a script of another site sends no Origin.
  if ((from.origin.empty() || EqualsIgnoreCase(from.origin, site)) &&
      (from.fetch_site.empty() || from.fetch_site == "same-origin" || from.fetch_site == "none") &&
      (from.referer.empty() || ToLower(from.referer).starts_with(ToLower(site) + "/"))) {
    return {};
  }
  return Fail(Code::kPermissionDenied, "a request that a page of another site sent is refused");
}

}  // namespace skep::gateway::http

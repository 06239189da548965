// A browser runs as its user, so the socket alone would lend that user's rights to any page that they open.
#pragma once

#include <string>
#include <string_view>

#include "common/result.h"

namespace skep::gateway::http {

// `host` is a Host header, and `own_url` the server's. Another site can point a name of its own at this machine, so
// only the server's own names pass. Any port does, for the sake of tunnels.
Result<void> CheckHost(std::string_view host, std::string_view own_url);

// The headers in which a browser says what made it send a request. Those that are absent are empty.
struct Provenance {
  std::string origin;
  std::string fetch_site;
  std::string referer;
};

// `site` is the scheme and the Host of the request.
Result<void> CheckSameSite(const Provenance& from, const std::string& site);

}  // namespace skep::gateway::http

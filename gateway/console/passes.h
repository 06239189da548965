// The console's own tokens. They are signed and kept nowhere, so they outlast a restart, and only the console takes
// them.
#pragma once

#include <string>
#include <string_view>

#include "common/identity.h"
#include "common/result.h"

namespace skep::gateway::console {

enum class Pass {
  kSession,   // For twelve hours.
  kDownload,  // For reading, for a minute. It travels in a URL, since a link can send no header.
};

std::string IssuePass(const Secret& secret, Pass kind, const Identity& user);
bool IsPass(std::string_view token);
Result<Identity> CheckPass(const Secret& secret, std::string_view token, bool only_reads);
// `token` is that of a link from `skep console`, or a user's own.
Result<Identity> CheckSignInLink(const Secret& secret, std::string_view token);

}  // namespace skep::gateway::console

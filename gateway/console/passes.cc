#include "gateway/console/passes.h"

#include <absl/strings/escaping.h>

#include <chrono>

#include "common/proto/identity.pb.h"

namespace skep::gateway::console {
namespace {

// Each starts its token, and is the purpose that it is signed for.
constexpr std::string_view kSessionPrefix = "console-session.";
constexpr std::string_view kDownloadPrefix = "console-download.";

int64_t UnixSecondsIn(std::chrono::seconds span) {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() + span);
}

std::unexpected<Error> SignInAgain() {
  return Fail(Code::kUnauthenticated, "This sign-in has expired or is not valid. Run `skep console` for a new link.");
}

}  // namespace

std::string IssuePass(const Secret& secret, Pass kind, const Identity& user) {
  using namespace std::chrono_literals;
  const std::string_view prefix = kind == Pass::kSession ? kSessionPrefix : kDownloadPrefix;
  pb::IdentityClaims claims = user.ToClaims();
  claims.set_expires_unix_seconds(UnixSecondsIn(kind == Pass::kSession ? 12h : 1min));
  return std::string(prefix) + absl::WebSafeBase64Escape(secret.Sign(prefix, claims.SerializeAsString()));
}

bool IsPass(std::string_view token) { return token.starts_with(kSessionPrefix) || token.starts_with(kDownloadPrefix); }

Result<Identity> CheckPass(const Secret& secret, std::string_view token, bool only_reads) {
  const std::string_view prefix = only_reads && token.starts_with(kDownloadPrefix) ? kDownloadPrefix : kSessionPrefix;
  std::string signed_claims;
  if (!token.starts_with(prefix) || !absl::WebSafeBase64Unescape(token.substr(prefix.size()), &signed_claims)) {
    return SignInAgain();
  }
  const Result<std::string_view> payload = secret.Verify(prefix, signed_claims);
  pb::IdentityClaims claims;
  if (!payload || !claims.ParseFromString(*payload) || claims.expires_unix_seconds() < UnixSecondsIn({})) {
    return SignInAgain();
  }
  Identity user = Identity::FromClaims(claims);
  TRY(secret.CheckStillValid(user));
  return user;
}

Result<Identity> CheckSignInLink(const Secret& secret, std::string_view token) {
  std::string login(token);
  if (!LooksLikeUserToken(token) && !absl::WebSafeBase64Unescape(token, &login)) return SignInAgain();
  Result<Identity> user = secret.Authenticate(login);
  if (!user || user->delegated || user->service) return SignInAgain();
  return user;
}

}  // namespace skep::gateway::console

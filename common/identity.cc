#include "common/identity.h"

#include <absl/strings/escaping.h>
#include <grp.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "common/config.h"
#include "common/files.h"
#include "common/path.h"
#include "common/proto/identity.pb.h"
#include "common/random.h"
#include "common/revocations.h"
#include "common/text.h"
#include "common/tls.h"

namespace skep {
namespace {

constexpr std::string_view kTokenPurpose = "identity-1";
constexpr std::string_view kUserTokenPurpose = "user-token-1";
constexpr std::string_view kUserTokenPrefix = "skep1.";
constexpr int64_t kTokenSeconds = 3600;
constexpr int64_t kKeyFileVersion = 1;
constexpr size_t kKeyBytes = 32;

// Calls one of the getpw*_r or getgr*_r functions. The entry's strings point into `buffer`.
template <typename Key, typename Entry>
bool LookUp(int (*function)(Key, Entry*, char*, size_t, Entry**), std::type_identity_t<Key> key, Entry& entry,
            std::vector<char>& buffer) {
  Entry* found = nullptr;
  buffer.resize(4096);
  while (function(key, &entry, buffer.data(), buffer.size(), &found) == ERANGE) buffer.resize(buffer.size() * 2);
  return found != nullptr;
}

bool IsSuperuser(uid_t uid) { return uid == 0 || uid == ::geteuid(); }

Identity OfAccount(const passwd& account) {
  Identity identity{.user = account.pw_name, .superuser = IsSuperuser(account.pw_uid)};
  int count = 0;
  std::vector<gid_t> ids;
  while (::getgrouplist(account.pw_name, account.pw_gid, ids.data(), &count) < 0) ids.resize(count);
  ids.resize(count);
  std::vector<char> buffer;
  for (const gid_t id : ids) {
    group entry{};
    identity.groups.push_back(LookUp(::getgrgid_r, id, entry, buffer) ? entry.gr_name : std::to_string(id));
  }
  return identity;
}

std::unexpected<Error> NotAToken() {
  return Fail(Code::kUnauthenticated, "this is not a token from `skep token issue`");
}

// The claims and their signature.
Result<std::string> DecodeUserToken(std::string_view text) {
  std::string bytes;
  if (!LooksLikeUserToken(text) ||
      !absl::WebSafeBase64Unescape(text.substr(0, text.find('/')).substr(kUserTokenPrefix.size()), &bytes) ||
      bytes.size() <= SHA256_DIGEST_LENGTH) {
    return NotAToken();
  }
  return bytes;
}

Result<Identity> ProveUserToken(const Secret& secret, std::string_view text) {
  TRY_ASSIGN(const std::string bytes, DecodeUserToken(text));
  TRY(secret.Verify(kUserTokenPurpose, bytes));
  TRY(secret.revocations().CheckCurrent());
  return Identity::OfUserToken(text);
}

Result<Identity> ProveConnectionToken(const Secret& secret, std::string_view token) {
  TRY_ASSIGN(const std::string_view payload, secret.Verify(kTokenPurpose, token));
  pb::IdentityClaims claims;
  if (!claims.ParseFromString(payload) || claims.expires_unix_seconds() < std::time(nullptr)) {
    return Fail(Code::kUnauthenticated, "the token has expired");
  }
  return Identity::FromClaims(claims);
}

}  // namespace

bool LooksLikeUserToken(std::string_view text) { return text.starts_with(kUserTokenPrefix); }

Identity Identity::Service() {
  Identity identity = OfUid(::geteuid());
  identity.service = true;
  return identity;
}

Identity Identity::OfUid(uid_t uid) {
  passwd account{};
  std::vector<char> buffer;
  if (LookUp(::getpwuid_r, uid, account, buffer)) return OfAccount(account);
  return {.user = std::to_string(uid), .superuser = IsSuperuser(uid)};
}

Identity Identity::OfName(const std::string& name) {
  passwd account{};
  std::vector<char> buffer;
  return LookUp(::getpwnam_r, name.c_str(), account, buffer) ? OfAccount(account) : Identity{.user = name};
}

Result<Identity> Identity::OfUserToken(std::string_view text) {
  TRY_ASSIGN(std::string bytes, DecodeUserToken(text));
  bytes.resize(bytes.size() - SHA256_DIGEST_LENGTH);
  pb::IdentityClaims claims;
  if (!claims.ParseFromString(bytes) || claims.token_id() == 0) return NotAToken();
  const size_t slash = text.find('/');
  return FromClaims(claims).ActingAs(slash == std::string_view::npos ? "" : std::string(text.substr(slash + 1)));
}

Identity Identity::FromClaims(const pb::IdentityClaims& claims) {
  return {.user = claims.user(),
          .groups = {claims.groups().begin(), claims.groups().end()},
          .superuser = claims.superuser(),
          .delegated = claims.delegated(),
          .service = claims.service(),
          .token_id = claims.token_id(),
          .token_ends = claims.token_ends()};
}

pb::IdentityClaims Identity::ToClaims() const {
  pb::IdentityClaims claims;
  claims.set_user(user);
  claims.mutable_groups()->Add(groups.begin(), groups.end());
  claims.set_superuser(superuser);
  claims.set_delegated(delegated);
  claims.set_service(service);
  claims.set_token_id(token_id);
  claims.set_token_ends(token_ends);
  return claims;
}

Result<Identity> Identity::ActingAs(const std::string& name) const {
  if (name.empty() || name == user) return *this;
  if (!superuser) {
    return Fail(Code::kPermissionDenied, "user {} may not act as {}: HADOOP_USER_NAME is for the superuser alone", user,
                name);
  }
  // The name becomes that of a home folder.
  TRY(WithContext(Path::CheckName(name), "HADOOP_USER_NAME"));
  Identity other = OfName(name);
  other.token_id = token_id;
  other.token_ends = token_ends;
  return other;
}

bool Identity::InGroup(std::string_view group) const { return std::ranges::contains(groups, group); }

Secret Secret::Generate() {
  Secret secret;
  secret.cluster_id_ = ToHex(RandomBytes(8));
  secret.key_ = ToHex(RandomBytes(kKeyBytes));
  secret.revocations_ = std::make_shared<Revocations>();
  return secret;
}

Result<Secret> Secret::Load(const std::filesystem::path& file) {
  TRY(CheckPrivate(file));
  TRY_ASSIGN(ConfigSection settings, ReadSettingsFile(file));
  if (const int64_t version = settings.Int("version", 0); version > kKeyFileVersion) {
    return Fail(Code::kUnsupported, "{} has format {}, from a newer Skep", file.native(), version);
  }
  Secret secret;
  secret.cluster_id_ = settings.String("cluster_id", "");
  secret.key_ = settings.String("key", "");
  TRY(settings.Finish());
  if (secret.cluster_id_.empty() || secret.key_.size() < 2 * kKeyBytes) {
    return Fail(Code::kCorrupt, "{} needs a cluster_id and a key of {} characters", file.native(), 2 * kKeyBytes);
  }
  TRY_ASSIGN(secret.tls_, TlsContext::ForHost(file.parent_path()));
  secret.revocations_ = std::make_shared<Revocations>();
  return secret;
}

Result<void> Secret::Save(const std::filesystem::path& file) const {
  return ReplaceFile(file,
                     Format("version = {}\ncluster_id = \"{}\"\nkey = \"{}\"\n", kKeyFileVersion, cluster_id_, key_));
}

std::string Secret::Mac(std::string_view purpose, std::string_view payload) const {
  const std::string message = std::string(purpose).append(1, '\0').append(payload);
  std::string mac(SHA256_DIGEST_LENGTH, '\0');
  CHECK(HMAC(EVP_sha256(), key_.data(), key_.size(), reinterpret_cast<const unsigned char*>(message.data()),
             message.size(), reinterpret_cast<unsigned char*>(mac.data()), nullptr) != nullptr);
  return mac;
}

std::string Secret::Sign(std::string_view purpose, std::string_view payload) const {
  return std::string(payload) + Mac(purpose, payload);
}

Result<std::string_view> Secret::Verify(std::string_view purpose, std::string_view signed_bytes) const {
  if (signed_bytes.size() >= SHA256_DIGEST_LENGTH) {
    const std::string_view payload = signed_bytes.substr(0, signed_bytes.size() - SHA256_DIGEST_LENGTH);
    const std::string mac = Mac(purpose, payload);
    if (CRYPTO_memcmp(mac.data(), signed_bytes.data() + payload.size(), mac.size()) == 0) return payload;
  }
  return Fail(Code::kUnauthenticated, "the token was not issued by this cluster");
}

Credentials Secret::Issue(const Identity& identity) const {
  pb::IdentityClaims claims = identity.ToClaims();
  claims.set_expires_unix_seconds(std::time(nullptr) + kTokenSeconds);
  return {Sign(kTokenPurpose, claims.SerializeAsString()), ::geteuid(), tls_};
}

std::string Secret::IssueUserToken(const Identity& identity) const {
  return std::string(kUserTokenPrefix) +
         absl::WebSafeBase64Escape(Sign(kUserTokenPurpose, identity.ToClaims().SerializeAsString()));
}

Result<Identity> Secret::Authenticate(std::string_view token) const {
  TRY_ASSIGN(Identity identity,
             LooksLikeUserToken(token) ? ProveUserToken(*this, token) : ProveConnectionToken(*this, token));
  TRY(CheckStillValid(identity));
  return identity;
}

Result<void> Secret::CheckStillValid(const Identity& identity) const {
  if (identity.token_id == 0) return {};
  const bool expired = identity.token_ends < std::time(nullptr);
  if (!expired && !revocations_->Contains(identity.token_id)) return {};
  return Fail(Code::kUnauthenticated, "token {:016x} {}", identity.token_id, expired ? "has expired" : "is revoked");
}

}  // namespace skep

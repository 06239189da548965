// Who a caller is, and the key that proves it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace skep {

namespace pb {
class IdentityClaims;
}
class Revocations;
class TlsContext;

struct Identity {
  std::string user;
  std::vector<std::string> groups;
  bool superuser = false;
  bool delegated = false;  // A worker acts for the user, who does not hold this token.
  bool service = false;    // One of the cluster's servers, acting for itself. Also a superuser.
  uint64_t token_id = 0;   // Of the user's token that this identity stands or falls with. 0 if there is none.
  int64_t token_ends = 0;  // When that token expires, in seconds since the epoch.

  // The identity of this process as a server.
  static Identity Service();
  // A user of this machine, with their groups. Root and the user running this process are superusers.
  static Identity OfUid(uid_t uid);
  // As OfUid, for a name that the machine need not know.
  static Identity OfName(const std::string& name);

  // What a user's token says, unchecked. A superuser's may be followed by "/NAME", to act as that user.
  static Result<Identity> OfUserToken(std::string_view text);

  static Identity FromClaims(const pb::IdentityClaims& claims);
  pb::IdentityClaims ToClaims() const;

  // For HADOOP_USER_NAME, which only a superuser may set to another's name. An empty name changes nothing.
  Result<Identity> ActingAs(const std::string& name) const;

  bool InGroup(std::string_view group) const;
  bool operator==(const Identity&) const = default;
};

// What a client needs to call a server.
struct Credentials {
  std::string token;
  uid_t server_uid = 0;                   // The user that runs the cluster; see DialServer.
  std::shared_ptr<const TlsContext> tls;  // Null for a cluster on one machine.
};

// Tells the text of `skep token issue` from any other password.
bool LooksLikeUserToken(std::string_view text);

// The cluster's id, its signing key and the host's certificate, which only servers can read. Thread-safe.
class Secret {
 public:
  static Secret Generate();
  // Refuses a file that other users can read. Certificates come from the same folder, if it has any.
  static Result<Secret> Load(const std::filesystem::path& file);
  Result<void> Save(const std::filesystem::path& file) const;

  const std::string& cluster_id() const { return cluster_id_; }
  // Null for a cluster on one machine.
  const TlsContext* tls() const { return tls_.get(); }
  // Shared by all copies of this secret.
  Revocations& revocations() const { return *revocations_; }

  // `payload` followed by its HMAC-SHA256. What is signed for one purpose does not verify for another.
  std::string Sign(std::string_view purpose, std::string_view payload) const;
  // The payload, pointing into `signed_bytes`; kUnauthenticated unless this key signed it.
  Result<std::string_view> Verify(std::string_view purpose, std::string_view signed_bytes) const;

  // A token opens connections for an hour, so get a new one for each.
  Credentials Issue(const Identity& identity) const;
  // A token that a person keeps, as printable text. `identity` has its id and its end.
  std::string IssueUserToken(const Identity& identity) const;
  // Takes either kind. kUnauthenticated for one that is forged, expired or revoked.
  Result<Identity> Authenticate(std::string_view token) const;
  // For a connection that stays open: fails once the user's token has expired or is revoked.
  Result<void> CheckStillValid(const Identity& identity) const;

 private:
  std::string Mac(std::string_view purpose, std::string_view payload) const;

  std::string cluster_id_;
  std::string key_;
  std::shared_ptr<const TlsContext> tls_;
  std::shared_ptr<Revocations> revocations_;
};

}  // namespace skep

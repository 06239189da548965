#include "gateway/core/gate.h"

#include "common/cluster_settings.h"
#include "common/proto/identity.pb.h"
#include "common/socket.h"

namespace skep::gateway {
namespace {

constexpr std::chrono::minutes kIdleConnectionLife(10);

}  // namespace

Gate::Gate(ServiceOptions options, Urls urls)
    : options_(std::move(options)),
      urls_(std::move(urls)),
      trusted_(ClusterSettings::Read(config()).value_or(ClusterSettings()).trusted_networks) {}

bool Gate::AcceptsPlain(int socket) const { return IsWithinMachine(socket) || trusted_.Contains(PeerHost(socket)); }

Result<Identity> Gate::IdentifyByToken(int socket, std::string_view password) const {
  if (LooksLikeUserToken(password)) return secret().Authenticate(password);
  if (!IsWithinMachine(socket)) return Fail(Code::kUnauthenticated, "a caller from another machine needs a token");
  return TcpPeerUid(socket).transform(Identity::OfUid);
}

Result<Identity> Gate::IdentifyByName(int socket, const std::string& name) const {
  if (!AcceptsPlain(socket)) {
    return Fail(Code::kUnauthenticated, "{} is not in the cluster's trusted_networks", PeerHost(socket));
  }
  if (!IsWithinMachine(socket)) {
    if (name.empty()) return Fail(Code::kUnauthenticated, "a caller from another machine must name its user");
    return Identity{.superuser = true}.ActingAs(name);
  }
  TRY_ASSIGN(Identity own, TcpPeerUid(socket).transform(Identity::OfUid));
  if (name.empty() || name == own.user) return own;
  if (!own.superuser) return Fail(Code::kPermissionDenied, "User: {} is not allowed to impersonate {}", own.user, name);
  return Identity::OfName(name);
}

Result<std::shared_ptr<FileSystem>> Gate::FilesOf(const Identity& identity) {
  const std::string key = identity.ToClaims().SerializeAsString();
  const auto now = std::chrono::steady_clock::now();
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = connections_.find(key); found != connections_.end()) {
      found->second.last_asked = now;
      return found->second.files;
    }
  }
  TRY_ASSIGN(std::shared_ptr<FileSystem> files, FileSystem::Connect(config(), secret(), identity));
  const std::scoped_lock lock(mutex_);
  std::erase_if(connections_, [&](const auto& entry) {
    return entry.second.files.use_count() == 1 && now - entry.second.last_asked > kIdleConnectionLife;
  });
  return connections_.try_emplace(key, std::move(files), now).first->second.files;
}

Result<std::shared_ptr<FileSystem>> Gate::WarehouseOf(Identity identity) {
  identity.delegated = true;
  return FilesOf(identity);
}

}  // namespace skep::gateway

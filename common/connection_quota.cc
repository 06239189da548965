#include "common/connection_quota.h"

#include <unistd.h>

#include "common/socket.h"

namespace skep {
namespace {

constexpr size_t kSourcesBeforeTidying = 4096;

// Empty for the server's own user, who could stop it anyway.
std::string SourceOf(int socket) {
  std::string host = PeerHost(socket);
  if (!host.empty() && !IsWithinMachine(socket)) return host;
  const Result<uid_t> user = host.empty() ? PeerUid(socket) : TcpPeerUid(socket);
  if (!user) return "unknown";
  return *user == ::geteuid() ? "" : std::to_string(*user);
}

}  // namespace

std::shared_ptr<void> ConnectionQuota::Admit(int socket) {
  const std::string source = SourceOf(socket);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<void>& places = sources_[source];
  if (places == nullptr) places = std::make_shared<char>();
  if (!source.empty() && std::cmp_greater(places.use_count(), per_source_)) return nullptr;
  std::shared_ptr<void> place = places;
  if (sources_.size() > kSourcesBeforeTidying) {
    std::erase_if(sources_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  return place;
}

}  // namespace skep

#include "common/dial.h"

#include "common/socket.h"

namespace skep {

Result<ProvenSocket> DialServer(std::string_view address, const Credentials& credentials,
                                std::chrono::milliseconds timeout) {
  TRY_ASSIGN(const HostAndPort server, SplitAddress(address));
  TRY_ASSIGN(Fd socket, ConnectTcp(address, timeout));
  if (IsWithinMachine(socket.get())) {
    const Result<void> vouched = WithContext(CheckListener(socket.get(), credentials.server_uid), address);
    if (vouched) return ProvenSocket{std::move(socket)};
    if (credentials.tls == nullptr) return std::unexpected(vouched.error());
  }
  if (credentials.tls == nullptr) {
    return Fail(Code::kFailedPrecondition, "{} is on another machine, so the home needs the cluster's {}", address,
                kAuthorityFile);
  }
  TRY_ASSIGN(auto tls, WithContext(TlsSession::Connect(*credentials.tls, socket.get(), server.host, timeout),
                                   Format("connect to {}", address)));
  return ProvenSocket{std::move(socket), std::move(tls)};
}

Result<Identity> AuthenticatePeer(const Secret& secret, std::string_view token, const TlsSession* tls) {
  TRY_ASSIGN(Identity identity, secret.Authenticate(token));
  if ((identity.service || identity.delegated) && tls != nullptr && !tls->PeerIsHost()) {
    return Fail(Code::kUnauthenticated, "a server needs a current certificate from this cluster's authority");
  }
  return identity;
}

}  // namespace skep

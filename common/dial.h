#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "common/fd.h"
#include "common/identity.h"
#include "common/result.h"
#include "common/tls.h"

namespace skep {

struct ProvenSocket {
  Fd socket;
  std::unique_ptr<TlsSession> tls;  // Null if the server is on this machine.
};

// Connects to a server that is certainly the cluster's, so that it may be sent a token. Any user can take the port of
// a server that died, so on this machine the kernel must vouch for the listener, and elsewhere its certificate.
Result<ProvenSocket> DialServer(std::string_view address, const Credentials& credentials,
                                std::chrono::milliseconds timeout = std::chrono::seconds(5));

// The server's side: who holds `token`. Over TLS, only one of the cluster's hosts may speak as a server.
Result<Identity> AuthenticatePeer(const Secret& secret, std::string_view token, const TlsSession* tls);

}  // namespace skep

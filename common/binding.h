#pragma once

#include <string>

#include "common/config.h"
#include "common/result.h"
#include "common/socket.h"

namespace skep {

struct ServiceOptions;

// Where a server listens, and what it tells the others to dial.
struct Binding {
  std::string listen{kLoopback};
  int port = 0;
  bool any_port_will_do = true;  // If `port` is 0 or taken.
  std::string host{kLoopback};
  int advertised_port = 0;  // 0 for the one that it listens on.

  // Takes the settings listen, host, port and advertised_port from the server's section. Refuses to listen off
  // loopback without a certificate for the host.
  static Result<Binding> Read(const ServiceOptions& service, ConfigSection& section);

  // The listener's address is the advertised one.
  Result<Listener> Listen() const;
};

}  // namespace skep

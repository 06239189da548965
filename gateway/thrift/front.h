#pragma once

#include <memory>
#include <string>

#include "gateway/core/connection_server.h"
#include "gateway/core/protocol.h"

namespace skep::gateway {

// A protocol that keeps nothing between its connections.
class ThriftFront final : public Front {
 public:
  ThriftFront(std::string name, Listener listener, ConnectionServer::Handler handler)
      : server_(std::move(name), std::move(listener.fd), std::move(handler)) {}

 private:
  ConnectionServer server_;
};

}  // namespace skep::gateway

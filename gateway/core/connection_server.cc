#include "gateway/core/connection_server.h"

#include "common/connection_quota.h"
#include "common/log.h"
#include "common/socket.h"

namespace skep::gateway {

ConnectionServer::ConnectionServer(std::string name, Fd listener, Handler handler)
    : name_(std::move(name)),
      listener_(std::move(listener)),
      handler_(std::move(handler)),
      acceptor_([this] { AcceptAll(); }) {}

ConnectionServer::~ConnectionServer() {
  Shutdown(listener_.get());
  acceptor_.join();
  const std::scoped_lock lock(mutex_);
  for (const int socket : sockets_) Shutdown(socket);
}

void ConnectionServer::AcceptAll() {
  ConnectionQuota quota(kMaxConnections / 2);
  while (Result<Fd> socket = Accept(listener_.get())) {
    std::shared_ptr<void> place = quota.Admit(socket->get());
    const std::scoped_lock lock(mutex_);
    if (!place || sockets_.size() >= kMaxConnections) continue;
    sockets_.insert(socket->get());
    pool_.Submit([this, place = std::move(place), socket = *std::move(socket)]() mutable { Serve(std::move(socket)); });
  }
}

void ConnectionServer::Serve(Fd socket) {
  const std::string host = PeerHost(socket.get());
  SetTimeout(socket.get(), kGreetingLimit);
  if (const Result<void> served = handler_(socket.get()); !served) {
    LogInfo("{}: dropped a connection from {}: {}", name_, host, served.error().message);
  }
  const std::scoped_lock lock(mutex_);
  sockets_.erase(socket.get());
}

void ConnectionServer::Read(Readings& readings) {
  const std::scoped_lock lock(mutex_);
  readings.Gauge("gateway_connections", "Open connections of other people's protocols.", sockets_.size(),
                 {{"protocol", name_}});
}

}  // namespace skep::gateway

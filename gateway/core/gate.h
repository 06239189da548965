#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "client/file_system.h"
#include "common/networks.h"
#include "common/result.h"
#include "common/service.h"

namespace skep::gateway {

// What the protocols share: who a caller is, and the way into the cluster as that user. Thread-safe.
class Gate {
 public:
  Gate(ServiceOptions options, Urls urls);

  const Config& config() const { return options_.config; }
  const Secret& secret() const { return options_.secret; }
  const std::filesystem::path& dir() const { return options_.dir; }
  // Of every protocol of this gateway.
  const Urls& urls() const { return urls_; }

  // For protocols that carry a password or a bearer token. On this machine, a caller who gives no token is the socket's
  // user.
  Result<Identity> IdentifyByToken(int socket, std::string_view password) const;
  // For protocols that carry only a name. It is believed from a superuser's socket on this machine, and from a trusted
  // network. An empty name claims nothing.
  Result<Identity> IdentifyByName(int socket, const std::string& name) const;

  // Whether the caller may do without TLS: it is on this machine, or on a trusted network.
  bool AcceptsPlain(int socket) const;

  // One connection, shared by all of that user's callers.
  Result<std::shared_ptr<FileSystem>> FilesOf(const Identity& identity);
  // The same on a delegated token, which the catalog needs. Only the warehouse library should get it.
  Result<std::shared_ptr<FileSystem>> WarehouseOf(Identity identity);

 private:
  struct Connection {
    std::shared_ptr<FileSystem> files;
    std::chrono::steady_clock::time_point last_asked;
  };

  const ServiceOptions options_;
  const Urls urls_;
  const Networks trusted_;
  std::mutex mutex_;
  std::map<std::string, Connection> connections_;  // By serialised identity. Guarded by mutex_.
};

}  // namespace skep::gateway

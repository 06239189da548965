#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/config.h"
#include "common/identity.h"
#include "common/result.h"

namespace skep {

namespace pb {
class DatanodeInfo;
}
namespace transfer {
class Connection;
}

// The settings of [datanode] that clients follow too.
struct TransferOptions {
  // A datanode that makes no progress for this long is given up.
  std::chrono::milliseconds timeout;
  // How long a read or write keeps trying once it has no datanode left.
  std::chrono::milliseconds retry_for;

  static TransferOptions Read(ConfigSection& section);
};

// A datanode closes a connection that has been idle for this long.
inline constexpr std::chrono::seconds kIdleConnectionLife(60);

// "host:port".
std::string AddressOf(const pb::DatanodeInfo& datanode);

// Idle connections to datanodes, and which datanodes have failed lately. Thread-safe.
class DatanodePool {
 public:
  using ConnectionPtr = std::unique_ptr<transfer::Connection>;

  using TokenSource = std::function<Result<std::string>()>;

  // Tokens expire, so each connection to another machine presents a `fresh_token` if that is given.
  DatanodePool(const Config& config, Credentials credentials, TokenSource fresh_token = {});
  ~DatanodePool();

  const TransferOptions& options() const { return options_; }

  // Whether it is on this machine, and hands out descriptors.
  bool IsLocal(const pb::DatanodeInfo& datanode) const;

  // `address` is "host:port", or the absolute path of a Unix socket.
  Result<ConnectionPtr> Connect(const std::string& address);
  // Keeps a connection that is between operations for the next Connect.
  void Return(const std::string& address, ConnectionPtr connection);

  // Makes the datanode a suspect for a while: longer if finding out was slow.
  void Blame(const std::string& datanode_id, const Error& error);
  std::vector<std::string> Suspects();

 private:
  using Clock = std::chrono::steady_clock;
  struct Idle {
    ConnectionPtr connection;
    Clock::time_point since;
  };

  ConnectionPtr TakeIdle(const std::string& address);
  Result<ConnectionPtr> Dial(const std::string& address);

  const TransferOptions options_;
  const std::string own_host_;
  const Credentials credentials_;
  const TokenSource fresh_token_;
  std::mutex mutex_;                                   // Guards all below.
  std::map<std::string, std::vector<Idle>> idle_;      // Oldest first.
  std::map<std::string, Clock::time_point> suspects_;  // Until when.
};

}  // namespace skep

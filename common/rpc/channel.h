#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/identity.h"
#include "common/result.h"
#include "common/rpc/method.h"

namespace skep::rpc {

struct Endpoint {
  std::string address;
  Credentials credentials;
  std::string own_host;     // The caller's machine, as the cluster names it. May be empty.
  size_t alternatives = 0;  // How many other servers the resolver names in turn. Each is tried before a call fails.
  // A server that gives no sign of life for this long counts as lost. Zero waits for the call's timeout.
  std::chrono::milliseconds patience{};
};

// Asked before each connection, so a server may move and tokens stay fresh.
using Resolver = std::function<Result<Endpoint>()>;

// For a server's calls to another at a known address.
Resolver FixedResolver(std::string address, Secret secret, Identity identity);

inline constexpr std::chrono::milliseconds kNoTimeout = std::chrono::hours(24 * 365);

struct ChannelOptions {
  // While the server is unreachable, a call is sent again for this long, under the same call id. Zero sends it once.
  std::chrono::milliseconds retry_for = std::chrono::seconds(30);
  // How long a sent call waits for its reply before kTimedOut. It may then still take effect.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

// Blocking calls to one server. Thread-safe: concurrent calls share one stream, and a slow one holds up no other.
// It connects at the first call.
class Channel {
 public:
  explicit Channel(Resolver resolver, ChannelOptions options = {});
  ~Channel();

  template <typename Request, typename Reply>
  Result<Reply> Call(Method<Request, Reply> method, const Request& request,
                     std::optional<std::chrono::milliseconds> timeout = {}) {
    TRY_ASSIGN(const std::string bytes, CallBytes(method.name, request.SerializeAsString(), timeout));
    Reply reply;
    if (!reply.ParseFromString(bytes)) return Fail(Code::kCorrupt, "the reply to {} is malformed", method.name);
    return reply;
  }

  // Whether the next call would go on a connection that an earlier one opened.
  bool IsConnected();

  // Makes waiting and later calls fail with kCancelled.
  void Close();

 private:
  class Impl;

  Result<std::string> CallBytes(std::string_view method, const std::string& request,
                                std::optional<std::chrono::milliseconds> timeout);

  std::unique_ptr<Impl> impl_;
};

}  // namespace skep::rpc

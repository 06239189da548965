#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"

namespace google::protobuf {
class MessageLite;
}

namespace skep::hadoop {

// Calls a Hadoop server that takes a user's name on trust. Thread-safe: calls that overlap have a connection each.
// A call may be sent twice, so make only those that change nothing.
class RpcClient {
 public:
  // As long as Hadoop's own client waits for a silent server.
  static constexpr std::chrono::seconds kTimeout{60};

  RpcClient(std::string address, std::string_view protocol, std::string user);
  ~RpcClient();

  const std::string& address() const { return address_; }
  const std::string& user() const { return user_; }

  template <typename Reply>
  Result<Reply> Call(std::string_view method, const google::protobuf::MessageLite& request) {
    Reply reply;
    TRY(Call(method, request, reply));
    return reply;
  }

 private:
  struct Link;

  Result<void> Call(std::string_view method, const google::protobuf::MessageLite& request,
                    google::protobuf::MessageLite& reply);
  Result<std::unique_ptr<Link>> Connect() const;

  const std::string address_;
  const std::string protocol_;
  const std::string user_;
  const std::string client_id_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Link>> idle_;  // Guarded by mutex_.
};

}  // namespace skep::hadoop

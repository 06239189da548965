#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "common/rpc/link.h"

namespace skep::rpc {

// The memory that one user's connections take in a server.
using HeldBytes = std::atomic<int64_t>;

// The server's end of one connection, which bounds what its client can cost. Its thread and each unanswered call keep
// it alive. Answer() is for any thread, and the rest for its own.
class ServedConnection {
 public:
  explicit ServedConnection(std::shared_ptr<Link> link) : link_(std::move(link)) {}
  ~ServedConnection();

  Link& link() const { return *link_; }

  // The hello, and any calls that came with it. `tls` may be null.
  Result<std::vector<Frame>> ReceiveHello(const TlsContext* tls);
  // From now on, the connection is dropped if it takes the user over their limit.
  void ChargeTo(std::shared_ptr<HeldBytes> user) { user_ = std::move(user); }
  // None if the wait is over first.
  Result<std::vector<Frame>> ReceiveCalls(std::chrono::milliseconds wait);

  void Begin(size_t request_bytes);
  void Answer(uint64_t id, size_t request_bytes, Result<std::string> result);

  void Refuse(const Error& error) { Send(0, std::unexpected(error)); }
  // Waits a while for the client to hang up. Closing while its calls lie unread could destroy a refusal.
  void Linger();

 private:
  void Send(uint64_t id, Result<std::string> result);
  void Charge();

  const std::shared_ptr<Link> link_;
  std::shared_ptr<HeldBytes> user_;
  std::atomic<size_t> open_calls_ = 0;
  std::atomic<size_t> open_bytes_ = 0;
  std::atomic<int64_t> charged_ = 0;
  std::atomic<bool> dropped_ = false;
};

}  // namespace skep::rpc

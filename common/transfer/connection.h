#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/fd.h"
#include "common/result.h"
#include "common/tls.h"

namespace google::protobuf {
class MessageLite;
}

namespace skep::transfer {

// A buffered, blocking socket. Use from one thread at a time. After a failure it can only be closed.
// Small pieces are queued and leave together with the next large one; large ones are not copied.
class Connection {
 public:
  Connection(Fd socket, std::chrono::milliseconds timeout);

  // Before anything is sent or received. Null leaves the connection plain.
  void Secure(std::unique_ptr<TlsSession> tls) { tls_ = std::move(tls); }
  const TlsSession* tls() const { return tls_.get(); }

  int fd() const { return socket_.get(); }
  // How long one send or receive may wait.
  void SetTimeout(std::chrono::milliseconds timeout);

  void Queue(std::string_view bytes) { queued_.append(bytes); }
  // Queues `size` bytes for the caller to fill in, before any other call.
  std::span<char> QueueSpace(size_t size);
  // Queues the message after its length as a varint.
  void QueueMessage(const google::protobuf::MessageLite& message);

  // Each of these sends what is queued, and then its argument.
  Result<void> Send(std::string_view bytes = {});
  Result<void> SendFile(int file, uint64_t offset, size_t size);
  Result<void> SendFds(std::span<const int> fds);

  Result<void> Receive(std::span<char> buffer);
  Result<void> ReceiveMessage(google::protobuf::MessageLite& message);
  // Waits for the peer's next bytes, which stay to be received, and returns the descriptors that came with them.
  Result<std::vector<Fd>> ReceiveFds();

  bool HasBuffered() const { return begin_ < end_ || (tls_ && tls_->HasBuffered()); }
  // Whether a receive would find a byte, the end or an error within `wait`.
  bool IsReadable(std::chrono::milliseconds wait = {}) const;

  // Sends what is queued and discards what the peer still sends. Closing at once could destroy our last words.
  void Linger();

 private:
  Result<void> SendWith(std::string_view bytes, int flags);
  Result<void> SendSealed(std::string_view bytes);
  Result<size_t> ReceiveSome(std::span<char> buffer);

  Fd socket_;
  std::unique_ptr<TlsSession> tls_;
  std::chrono::milliseconds timeout_{};
  std::string queued_;
  std::array<char, 8192> received_;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace skep::transfer

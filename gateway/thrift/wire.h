#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "common/tls.h"

namespace skep::gateway {

// The bytes of one Thrift connection, without the layers under them. Use from one thread.
class ThriftWire {
 public:
  explicit ThriftWire(int socket) : socket_(socket) {}

  int socket() const { return socket_; }

  // Does nothing unless there is a `context`, and the client opens with a handshake.
  Result<void> AcceptTls(const TlsContext* context);
  bool encrypted() const { return tls_ != nullptr; }

  // If the client opens with SASL, reads its PLAIN greeting and returns the password. Answer with EndSasl.
  Result<std::optional<std::string>> BeginSasl();
  // Tells the client of a refusal, and returns it.
  Result<void> EndSasl(const Result<void>& outcome);

  // The caller is known, so it may now stay silent between calls for as long as it likes.
  void Trust();
  bool trusted() const { return trusted_; }
  // False if the client has closed the connection.
  Result<bool> AwaitCall();
  // Whether the client has gone, for a call that is taking long.
  bool Abandoned() const;

  // Fails unless it fills `bytes`.
  Result<void> Read(std::span<char> bytes);
  Result<void> Write(std::string_view message);

 private:
  Result<bool> Fill();
  Result<void> ReadUnframed(std::span<char> bytes);
  Result<void> WriteUnframed(std::string_view bytes);
  Result<uint32_t> ReadLength();
  Result<std::string> ReadSaslMessage();
  Result<std::string> ReadSaslPassword();

  const int socket_;
  std::unique_ptr<TlsSession> tls_;
  std::vector<char> buffer_ = std::vector<char>(16 << 10);
  std::span<char> unread_;
  bool trusted_ = false;
  bool framed_ = false;
  uint32_t frame_left_ = 0;
};

}  // namespace skep::gateway

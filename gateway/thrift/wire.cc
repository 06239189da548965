#include "gateway/thrift/wire.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include "common/fd.h"
#include "common/socket.h"
#include "common/text.h"
#include "gateway/core/connection_server.h"

namespace skep::gateway {
namespace {

// The first byte of each message of the negotiation.
constexpr char kSaslStart = 1;
constexpr char kSaslBad = 3;
constexpr char kSaslComplete = 5;
constexpr uint32_t kMaxSaslBytes = 64 << 10;
// For the rest of a call that has begun, and for room to write its reply.
constexpr std::chrono::minutes kStallLimit(5);

std::string WithLength(std::string_view bytes) {
  const auto length = std::bit_cast<std::array<char, 4>>(htonl(static_cast<uint32_t>(bytes.size())));
  return std::string(length.data(), length.size()).append(bytes);
}

}  // namespace

Result<void> ThriftWire::AcceptTls(const TlsContext* context) {
  TRY_ASSIGN(tls_, TlsSession::AcceptIfOffered(context, socket_, ConnectionServer::kGreetingLimit));
  return {};
}

Result<bool> ThriftWire::Fill() {
  if (!unread_.empty()) return true;
  TRY_ASSIGN(const size_t size, tls_ ? tls_->Read(buffer_) : ReadSome(socket_, buffer_));
  unread_ = std::span(buffer_).first(size);
  return size > 0;
}

Result<void> ThriftWire::ReadUnframed(std::span<char> bytes) {
  while (!bytes.empty()) {
    TRY_ASSIGN(const bool more, Fill());
    if (!more) return Fail(Code::kInvalidArgument, "the request is cut short");
    const size_t size = std::min(bytes.size(), unread_.size());
    std::ranges::copy(unread_.first(size), bytes.begin());
    unread_ = unread_.subspan(size);
    bytes = bytes.subspan(size);
  }
  return {};
}

Result<uint32_t> ThriftWire::ReadLength() {
  std::array<char, 4> bytes{};
  TRY(ReadUnframed(bytes));
  return ntohl(std::bit_cast<uint32_t>(bytes));
}

Result<void> ThriftWire::Read(std::span<char> bytes) {
  if (!framed_) return ReadUnframed(bytes);
  while (!bytes.empty()) {
    if (frame_left_ == 0) {
      TRY_ASSIGN(frame_left_, ReadLength());
    }
    const size_t size = std::min<size_t>(bytes.size(), frame_left_);
    TRY(ReadUnframed(bytes.first(size)));
    frame_left_ -= size;
    bytes = bytes.subspan(size);
  }
  return {};
}

Result<void> ThriftWire::WriteUnframed(std::string_view bytes) {
  if (!tls_) return WriteAll(socket_, bytes);
  std::string sealed;
  TRY(tls_->Seal(bytes, sealed));
  return WriteAll(socket_, sealed);
}

Result<void> ThriftWire::Write(std::string_view message) {
  return framed_ ? WriteUnframed(WithLength(message)) : WriteUnframed(message);
}

Result<std::string> ThriftWire::ReadSaslMessage() {
  std::array<char, 1> status{};
  TRY(ReadUnframed(status));
  TRY_ASSIGN(const uint32_t length, ReadLength());
  if (length > kMaxSaslBytes) {
    return Fail(Code::kLimitExceeded, "a SASL message is over the limit of {} bytes", kMaxSaslBytes);
  }
  std::string payload(length, '\0');
  TRY(ReadUnframed(payload));
  return payload;
}

Result<std::string> ThriftWire::ReadSaslPassword() {
  TRY_ASSIGN(const std::string mechanism, ReadSaslMessage());
  if (mechanism != "PLAIN") return Fail(Code::kUnsupported, "the only SASL mechanism is PLAIN; there is no Kerberos");
  TRY_ASSIGN(const std::string greeting, ReadSaslMessage());
  const std::vector<std::string_view> fields = Split(greeting, '\0');
  if (fields.size() != 3) return Fail(Code::kInvalidArgument, "the SASL PLAIN message is malformed");
  return std::string(fields.back());
}

Result<std::optional<std::string>> ThriftWire::BeginSasl() {
  TRY_ASSIGN(const bool more, Fill());
  if (!more || unread_.front() != kSaslStart) return std::nullopt;
  Result<std::string> password = ReadSaslPassword();
  if (!password) TRY(EndSasl(std::unexpected(password.error())));
  return *std::move(password);
}

Result<void> ThriftWire::EndSasl(const Result<void>& outcome) {
  TRY(Write(outcome ? kSaslComplete + WithLength("") : kSaslBad + WithLength(outcome.error().message)));
  framed_ = true;
  return outcome;
}

void ThriftWire::Trust() {
  trusted_ = true;
  SetTimeout(socket_, kStallLimit);
  // Finds a client whose machine has gone.
  constexpr int kOn = 1;
  ::setsockopt(socket_, SOL_SOCKET, SO_KEEPALIVE, &kOn, sizeof(kOn));
}

Result<bool> ThriftWire::AwaitCall() {
  Result<bool> more = Fill();
  while (trusted_ && HasCode(more, Code::kTimedOut)) more = Fill();
  return more;
}

bool ThriftWire::Abandoned() const {
  pollfd watched{.fd = socket_, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

}  // namespace skep::gateway

#include "common/transfer/connection.h"

#include <google/protobuf/message_lite.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/socket.h"

namespace skep::transfer {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxMessageBytes = 64 << 10;
// Small enough to stay in the cache from being encrypted to being sent.
constexpr size_t kSealedPieceBytes = 128 << 10;

std::unexpected<Error> TimedOut(std::chrono::milliseconds timeout) {
  return Fail(Code::kTimedOut, "no progress for {} ms", timeout.count());
}

std::unexpected<Error> EndsEarly(uint64_t at) {
  return Fail(Code::kChecksumMismatch, "the file ends early, before byte {}", at);
}

Result<size_t> CheckReceived(Result<size_t> count, std::chrono::milliseconds timeout) {
  if (HasCode(count, Code::kTimedOut)) return TimedOut(timeout);
  if (count == 0U) return Fail(Code::kUnavailable, "the connection was closed");
  return count;
}

}  // namespace

Connection::Connection(Fd socket, std::chrono::milliseconds timeout) : socket_(std::move(socket)) {
  SetTimeout(timeout);
}

void Connection::SetTimeout(std::chrono::milliseconds timeout) {
  if (std::exchange(timeout_, timeout) != timeout) skep::SetTimeout(fd(), timeout);
}

std::span<char> Connection::QueueSpace(size_t size) {
  queued_.resize(queued_.size() + size);
  return std::span(queued_).last(size);
}

void Connection::QueueMessage(const google::protobuf::MessageLite& message) {
  size_t size = message.ByteSizeLong();
  for (; size >= 0x80; size >>= 7) queued_.push_back(static_cast<char>(size | 0x80));
  queued_.push_back(static_cast<char>(size));
  CHECK(message.AppendToString(&queued_));
}

Result<void> Connection::SendWith(std::string_view bytes, int flags) {
  const Clock::time_point deadline = Clock::now() + timeout_;
  for (std::string_view head = queued_; !head.empty() || !bytes.empty();) {
    std::array<iovec, 2> pieces{{{const_cast<char*>(head.data()), head.size()},  //
                                 {const_cast<char*>(bytes.data()), bytes.size()}}};
    const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
    const ssize_t sent = TEMP_FAILURE_RETRY(::sendmsg(fd(), &message, flags | MSG_NOSIGNAL));
    if (sent < 0) return errno == EAGAIN ? TimedOut(timeout_) : FailErrno("send");
    const size_t of_head = std::min<size_t>(sent, head.size());
    head.remove_prefix(of_head);
    bytes.remove_prefix(sent - of_head);
    if (!bytes.empty() && Clock::now() >= deadline) return TimedOut(timeout_);
  }
  queued_.clear();
  return {};
}

Result<void> Connection::SendSealed(std::string_view bytes) {
  if (!queued_.empty()) TRY(tls_->Seal(std::exchange(queued_, {}), queued_));
  do {
    const std::string_view piece = bytes.substr(0, kSealedPieceBytes);
    bytes.remove_prefix(piece.size());
    TRY(tls_->Seal(piece, queued_));
    TRY(SendWith({}, 0));
  } while (!bytes.empty());
  return {};
}

Result<void> Connection::Send(std::string_view bytes) { return tls_ ? SendSealed(bytes) : SendWith(bytes, 0); }

Result<void> Connection::SendFile(int file, uint64_t offset, size_t size) {
  if (tls_) {
    const auto buffer = std::make_unique_for_overwrite<char[]>(kSealedPieceBytes);
    for (const uint64_t end = offset + size; offset < end; offset += kSealedPieceBytes) {
      const std::span piece(buffer.get(), std::min<size_t>(kSealedPieceBytes, end - offset));
      TRY_ASSIGN(const size_t count, ReadFullAt(file, piece, offset));
      if (count < piece.size()) return EndsEarly(offset + count);
      TRY(SendSealed({piece.data(), piece.size()}));
    }
    return {};
  }
  TRY(SendWith({}, MSG_MORE));
  const auto end = static_cast<off_t>(offset + size);
  for (auto at = static_cast<off_t>(offset); at < end;) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::sendfile(fd(), file, &at, end - at));
    if (sent < 0) return FailErrno("send a file");
    if (sent == 0) return EndsEarly(at);
  }
  return {};
}

Result<void> Connection::SendFds(std::span<const int> fds) {
  return SendWithFds(fd(), std::exchange(queued_, {}), fds);
}

Result<size_t> Connection::ReceiveSome(std::span<char> buffer) {
  return CheckReceived(tls_ ? tls_->Read(buffer) : ReadSome(fd(), buffer), timeout_);
}

Result<void> Connection::Receive(std::span<char> buffer) {
  while (!buffer.empty()) {
    if (begin_ == end_ && buffer.size() >= received_.size()) {
      TRY_ASSIGN(const size_t count, ReceiveSome(buffer));
      buffer = buffer.subspan(count);
      continue;
    }
    if (begin_ == end_) {
      TRY_ASSIGN(end_, ReceiveSome(received_));
      begin_ = 0;
    }
    const size_t count = std::min(buffer.size(), end_ - begin_);
    std::memcpy(buffer.data(), &received_[begin_], count);
    begin_ += count;
    buffer = buffer.subspan(count);
  }
  return {};
}

Result<void> Connection::ReceiveMessage(google::protobuf::MessageLite& message) {
  size_t size = 0;
  char byte = 0;
  for (int shift = 0; shift == 0 || (byte & 0x80) != 0; shift += 7) {
    TRY(Receive({&byte, 1}));
    size |= static_cast<size_t>(byte & 0x7f) << shift;
    if (size > kMaxMessageBytes || shift > 28) {
      return Fail(Code::kLimitExceeded, "a message is longer than {} bytes", kMaxMessageBytes);
    }
  }
  std::string bytes(size, '\0');
  TRY(Receive(bytes));
  if (!message.ParseFromString(bytes)) return Fail(Code::kInvalidArgument, "a message is malformed");
  return {};
}

Result<std::vector<Fd>> Connection::ReceiveFds() {
  std::vector<Fd> fds;
  if (tls_ || HasBuffered()) return fds;
  TRY_ASSIGN(end_, CheckReceived(ReceiveWithFds(fd(), received_, fds), timeout_));
  begin_ = 0;
  return fds;
}

bool Connection::IsReadable(std::chrono::milliseconds wait) const {
  pollfd watched{.fd = fd(), .events = POLLIN};
  return HasBuffered() || TEMP_FAILURE_RETRY(::poll(&watched, 1, static_cast<int>(wait.count()))) != 0;
}

void Connection::Linger() {
  if (!Send()) return;
  ::shutdown(fd(), SHUT_WR);
  const Clock::time_point deadline = Clock::now() + timeout_;
  while (Clock::now() < deadline && ReadSome(fd(), received_).value_or(0) > 0) {
  }
}

}  // namespace skep::transfer

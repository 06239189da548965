#include "common/rpc/link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>

#include "common/rpc/method.h"
#include "common/socket.h"

namespace skep::rpc {
namespace {

struct Sizes {
  uint32_t header;
  uint32_t body;
};
static_assert(std::endian::native == std::endian::little);

// Smaller bodies are copied, so that many share a system call.
constexpr size_t kBufferBytes = 32 << 10;
constexpr size_t kMaxHeaderBytes = 1 << 10;

std::unexpected<Error> Ended() { return Fail(Code::kUnavailable, "the connection was closed"); }

}  // namespace

Link::Link(Fd socket, Fd alarm)
    : socket_(std::move(socket)),
      alarm_(std::move(alarm)),
      inbox_(std::make_unique_for_overwrite<char[]>(kBufferBytes)) {}

Result<std::unique_ptr<Link>> Link::Open(Fd socket) {
  Fd alarm(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!alarm) return FailErrno("create an event descriptor");
  return std::unique_ptr<Link>(new Link(std::move(socket), std::move(alarm)));
}

void Link::Secure(std::unique_ptr<TlsSession> tls) {
  tls_ = std::move(tls);
  if (tls_) ::fcntl(fd(), F_SETFL, O_NONBLOCK);
}

void Link::Seal(std::string& piece) {
  if (!tls_) return;
  std::string sealed;
  sealed.reserve(piece.size() + piece.size() / 512 + 64);
  if (!tls_->Seal(piece, sealed)) End();
  unsent_bytes_ += sealed.size() - piece.size();
  piece = std::move(sealed);
}

void Link::Queue(Frame frame) {
  const Sizes sizes{static_cast<uint32_t>(frame.header.ByteSizeLong()), static_cast<uint32_t>(frame.body.size())};
  const std::scoped_lock lock(mutex_);
  unsent_bytes_ += sizeof sizes + sizes.header + sizes.body;
  if (outbox_.size() == (front_sent_ ? 1 : 0) || outbox_.back().size() >= kBufferBytes) outbox_.emplace_back();
  std::string& piece = outbox_.back();
  piece.append(reinterpret_cast<const char*>(&sizes), sizeof sizes);
  CHECK(frame.header.AppendToString(&piece));
  if (sizes.body < kBufferBytes) {
    piece += frame.body;
  } else {
    outbox_.push_back(std::move(frame.body));
  }
}

void Link::Flush() {
  std::unique_lock lock(mutex_);
  if (flushing_ || stalled_) return;
  flushing_ = true;
  while (!outbox_.empty() && !stalled_) {
    std::string piece = std::move(outbox_.front());
    outbox_.pop_front();
    const std::optional<size_t> begun = std::exchange(front_sent_, std::nullopt);
    lock.unlock();
    if (!begun) Seal(piece);
    const std::string_view rest = std::string_view(piece).substr(begun.value_or(0));
    const ssize_t moved = ::send(socket_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    const bool failed = moved < 0 && errno != EAGAIN;
    if (failed) End();
    const size_t sent = failed ? rest.size() : std::max<ssize_t>(moved, 0);
    lock.lock();
    unsent_bytes_ -= sent;
    if (sent == rest.size()) continue;
    front_sent_ = piece.size() - rest.size() + sent;
    outbox_.push_front(std::move(piece));
    stalled_ = true;
    ::eventfd_write(alarm_.get(), 1);
  }
  flushing_ = false;
}

bool Link::Await(int events, Clock::time_point deadline) {
  const int64_t wait_ms = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  std::array<pollfd, 2> watched{{{.fd = socket_.get(), .events = static_cast<short>(events | (stalled_ ? POLLOUT : 0))},
                                 {.fd = alarm_.get(), .events = POLLIN}}};
  if (::poll(watched.data(), watched.size(), static_cast<int>(std::clamp<int64_t>(wait_ms, 0, INT_MAX))) <= 0) {
    return false;
  }
  if (eventfd_t count = 0; watched[1].revents != 0) ::eventfd_read(alarm_.get(), &count);
  if ((watched[0].revents & POLLOUT) != 0) {
    stalled_ = false;
    Flush();
  }
  return (watched[0].revents & ~POLLOUT) != 0;
}

Result<void> Link::Pause(Clock::time_point deadline) {
  if (Await(POLLRDHUP, deadline)) return Ended();
  return {};
}

Result<size_t> Link::Read(std::span<char> space) {
  size_t count = 0;
  if (tls_) {
    const Result<size_t> read = tls_->Read(space);
    if (HasCode(read, Code::kTimedOut)) return 0;
    count = read.value_or(0);
  } else {
    const ssize_t read = ::recv(socket_.get(), space.data(), space.size(), MSG_DONTWAIT);
    if (read < 0 && errno == EAGAIN) return 0;
    count = std::max<ssize_t>(read, 0);
  }
  if (count == 0) return Ended();
  received_bytes_ += count;
  return count;
}

Result<std::vector<Frame>> Link::Receive(Clock::time_point deadline) {
  std::vector<Frame> frames;
  if (!(tls_ && tls_->HasBuffered()) && !Await(POLLIN, deadline)) return frames;
  if (partial_) {
    TRY_ASSIGN(const size_t count, Read(std::span(partial_->body).subspan(partial_bytes_)));
    partial_bytes_ += count;
    if (partial_bytes_ < partial_->body.size()) return frames;
    partial_bytes_ = 0;
    frames.push_back(*std::exchange(partial_, std::nullopt));
    return frames;
  }
  TRY_ASSIGN(const size_t count, Read({inbox_.get() + inbox_bytes_, kBufferBytes - inbox_bytes_}));
  inbox_bytes_ += count;
  TRY(CutFrames(frames));
  return frames;
}

Result<void> Link::CutFrames(std::vector<Frame>& frames) {
  std::string_view rest(inbox_.get(), inbox_bytes_);
  for (Sizes sizes{}; rest.size() >= sizeof sizes;) {
    std::memcpy(&sizes, rest.data(), sizeof sizes);
    if (sizes.header > kMaxHeaderBytes || sizes.body > kMaxMessageBytes) {
      return Fail(Code::kLimitExceeded, "a frame is over the limit of {} bytes", kMaxMessageBytes);
    }
    if (rest.size() < sizeof sizes + sizes.header) break;
    Frame frame;
    if (!frame.header.ParseFromString(rest.substr(sizeof sizes, sizes.header))) {
      return Fail(Code::kCorrupt, "a frame is malformed");
    }
    rest.remove_prefix(sizeof sizes + sizes.header);
    // Left unwritten, so that memory is spent only on bytes that arrive.
    frame.body.resize_and_overwrite(sizes.body, [&](char*, size_t) { return sizes.body; });
    const size_t arrived = rest.copy(frame.body.data(), sizes.body);
    rest.remove_prefix(arrived);
    if (arrived < sizes.body) {
      partial_bytes_ = arrived;
      partial_ = std::move(frame);
    } else {
      frames.push_back(std::move(frame));
    }
  }
  std::memmove(inbox_.get(), rest.data(), rest.size());
  inbox_bytes_ = rest.size();
  return {};
}

bool Link::HasEnded() const {
  pollfd watched{.fd = socket_.get(), .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

void Link::End() { Shutdown(socket_.get()); }

}  // namespace skep::rpc

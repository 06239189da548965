#include "common/rpc/channel.h"

#include <condition_variable>
#include <map>
#include <mutex>

#include "common/dial.h"
#include "common/random.h"
#include "common/rpc/link.h"

namespace skep::rpc {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kDialTimeout(5000);
constexpr uint64_t kPingId = UINT64_MAX;

struct Attempt {
  Result<std::string> result;
  bool retry = true;
};

Result<std::string> ResultOf(Frame reply) {
  if (reply.header.code() == 0) return std::move(reply.body);
  return std::unexpected(Error{static_cast<Code>(reply.header.code()), std::move(reply.body)});
}

// One connection. It has no thread: one of the waiting callers reads for all, so a lone caller wakes nobody.
class Stream {
 public:
  Stream(const Endpoint& endpoint, std::unique_ptr<Link> link)
      : address_(endpoint.address), patience_(endpoint.patience), link_(std::move(link)) {}

  static Result<std::shared_ptr<Stream>> Open(const Endpoint& endpoint, const std::string& client_id) {
    const milliseconds timeout = endpoint.patience.count() == 0 ? kDialTimeout : endpoint.patience / 2;
    TRY_ASSIGN(ProvenSocket server, DialServer(endpoint.address, endpoint.credentials, timeout));
    TRY_ASSIGN(std::unique_ptr<Link> link, Link::Open(std::move(server.socket)));
    link->Secure(std::move(server.tls));
    pb::RpcHello hello;
    hello.set_version(kProtocolVersion);
    hello.set_token(endpoint.credentials.token);
    hello.set_client_id(client_id);
    hello.set_host(endpoint.own_host);
    link->Queue({.body = hello.SerializeAsString()});
    return std::make_shared<Stream>(endpoint, std::move(link));
  }

  // Nothing if no reply comes in time.
  std::optional<Attempt> Exchange(Frame call, Clock::time_point deadline) {
    const uint64_t id = call.header.id();
    const auto waiter = std::make_shared<Waiter>();
    std::unique_lock lock(mutex_);
    if (failure_) return failure_;
    waiters_[id] = waiter;
    link_->Queue(std::move(call));
    if (waking_ == 0) {
      lock.unlock();
      link_->Flush();
      lock.lock();
    }
    while (!waiter->outcome && Clock::now() < deadline) {
      if (reading_) {
        waiter->wake.wait_until(lock, deadline);
      } else {
        ReadReplies(lock, deadline);
      }
    }
    if (waiter->outcome) {
      --waking_;
    } else {
      waiters_.erase(id);
    }
    if (waking_ == 0) HandOver(lock);
    return std::move(waiter->outcome);
  }

  bool IsBroken() {
    const std::scoped_lock lock(mutex_);
    // Nobody reads an idle stream, so its end may have gone unnoticed.
    return failure_ || (waiters_.empty() && waking_ == 0 && link_->HasEnded());
  }

  void Cancel() { link_->End(); }
  const std::string& address() const { return address_; }

 private:
  struct Waiter {
    std::condition_variable wake;
    std::optional<Attempt> outcome;
  };

  // A slow call does not make a server silent, since it answers a ping meanwhile.
  Result<std::vector<Frame>> ReceiveUnlessSilent(Clock::time_point deadline) {
    constexpr size_t kLongRequestBytes = 64 << 10;
    const Clock::duration slice = patience_ / 4;
    const Clock::time_point start = Clock::now();
    const uint64_t received = link_->received_bytes();
    const size_t unsent = link_->unsent_bytes();
    TRY_ASSIGN(std::vector<Frame> replies, link_->Receive(std::min(deadline, start + slice)));
    if (link_->received_bytes() > received || (unsent > kLongRequestBytes && link_->unsent_bytes() < unsent)) {
      silence_ = {};
      return replies;
    }
    // No more than a slice counts, in case it was this process that stood still.
    const Clock::duration before = std::exchange(silence_, silence_ + std::min(Clock::now() - start, slice));
    if (silence_ >= patience_) return Fail(Code::kUnavailable, "it is silent");
    if (before < slice && silence_ >= slice) {
      Frame ping;
      ping.header.set_id(kPingId);
      link_->Queue(std::move(ping));
      link_->Flush();
    }
    return replies;
  }

  void ReadReplies(std::unique_lock<std::mutex>& lock, Clock::time_point deadline) {
    reading_ = true;
    lock.unlock();
    Result<std::vector<Frame>> replies =
        patience_.count() == 0 ? link_->Receive(deadline) : ReceiveUnlessSilent(deadline);
    lock.lock();
    reading_ = false;
    const auto finished = Deliver(std::move(replies));
    waking_ += finished.size();
    lock.unlock();
    for (const auto& waiter : finished) waiter->wake.notify_one();
    lock.lock();
  }

  // Returns the waiters that now have their outcome.
  std::vector<std::shared_ptr<Waiter>> Deliver(Result<std::vector<Frame>> replies) {
    std::vector<std::shared_ptr<Waiter>> finished;
    for (Frame& reply : replies ? std::span(*replies) : std::span<Frame>()) {
      if (reply.header.id() == 0) {
        // A refusal is an error, whatever it says.
        if (reply.header.code() == 0) reply.header.set_code(std::to_underlying(Code::kCorrupt));
        const bool retry = reply.header.code() == std::to_underlying(Code::kUnavailable);
        failure_ = {WithContext(ResultOf(std::move(reply)), address_), retry};
      } else if (auto found = waiters_.extract(reply.header.id())) {
        finished.emplace_back(std::move(found.mapped()))->outcome = {ResultOf(std::move(reply)), false};
      }
    }
    if (!replies) failure_ = {Fail(Code::kUnavailable, "lost the connection to {}", address_), true};
    if (failure_) {
      link_->End();
      for (auto& [id, waiter] : std::exchange(waiters_, {}))
        finished.emplace_back(std::move(waiter))->outcome = failure_;
    }
    return finished;
  }

  // The last caller to wake sends the calls that the others have made meanwhile, and finds the next reader. Unlocks.
  void HandOver(std::unique_lock<std::mutex>& lock) {
    const std::shared_ptr<Waiter> next = reading_ || waiters_.empty() ? nullptr : waiters_.begin()->second;
    lock.unlock();
    link_->Flush();
    if (next) next->wake.notify_one();
  }

  const std::string address_;
  const milliseconds patience_;
  const std::unique_ptr<Link> link_;
  Clock::duration silence_{};  // Belongs to the reader.

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Waiter>> waiters_;  // Guarded by mutex_, as are the rest.
  size_t waking_ = 0;                                    // Callers that have their outcome, but have yet to run.
  bool reading_ = false;
  std::optional<Attempt> failure_;
};

}  // namespace

class Channel::Impl {
 public:
  Impl(Resolver resolver, ChannelOptions options) : resolver_(std::move(resolver)), options_(options) {}

  Result<std::string> Call(std::string_view method, const std::string& request, std::optional<milliseconds> timeout) {
    if (request.size() > kMaxMessageBytes) {
      return Fail(Code::kLimitExceeded, "a {} request of {} bytes is over the limit of {}", method, request.size(),
                  kMaxMessageBytes);
    }
    std::unique_lock lock(mutex_);
    const uint64_t id = next_call_++;
    std::optional<Clock::time_point> give_up;
    Attempt attempt;
    for (milliseconds pause(5); !closed_; pause = std::min(pause * 2, milliseconds(200))) {
      lock.unlock();
      size_t tried = 0;
      do {
        attempt = Try(id, method, request, timeout.value_or(options_.timeout));
      } while (attempt.retry && tried++ < alternatives_);
      lock.lock();
      if (!attempt.retry) break;
      if (!give_up) give_up = Clock::now() + options_.retry_for;
      if (Clock::now() >= *give_up) break;
      closing_.wait_for(lock, pause, [this] { return closed_; });
    }
    if (closed_ && attempt.retry) return Fail(Code::kCancelled, "the connection was closed during {}", method);
    return std::move(attempt.result);
  }

  void Close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    const std::shared_ptr<Stream> stream = std::move(stream_);
    closing_.notify_all();
    lock.unlock();
    if (stream) stream->Cancel();
  }

  std::shared_ptr<Stream> WorkingStream() {
    const std::scoped_lock lock(mutex_);
    return stream_ && !stream_->IsBroken() ? stream_ : nullptr;
  }

 private:
  Attempt Try(uint64_t id, std::string_view method, const std::string& request, milliseconds timeout) {
    const Result<std::shared_ptr<Stream>> stream = Connect();
    if (!stream) return {std::unexpected(stream.error()), HasCode(stream, Code::kUnavailable)};
    Frame call{.body = request};
    call.header.set_id(id);
    call.header.set_method(method);
    if (auto attempt = (*stream)->Exchange(std::move(call), Clock::now() + timeout)) return *std::move(attempt);
    return {Fail(Code::kTimedOut, "{} did not answer {} within {} ms", (*stream)->address(), method, timeout.count()),
            false};
  }

  Result<std::shared_ptr<Stream>> Connect() {
    if (std::shared_ptr<Stream> stream = WorkingStream()) return stream;
    const std::scoped_lock one_at_a_time(connect_mutex_);
    if (std::shared_ptr<Stream> stream = WorkingStream()) return stream;
    TRY_ASSIGN(const Endpoint endpoint, resolver_());
    alternatives_ = endpoint.alternatives;
    TRY_ASSIGN(std::shared_ptr<Stream> stream, Stream::Open(endpoint, client_id_));
    std::unique_lock lock(mutex_);
    if (closed_) {
      lock.unlock();
      stream->Cancel();
    } else {
      stream_ = stream;
    }
    return stream;
  }

  const Resolver resolver_;
  const ChannelOptions options_;
  const std::string client_id_ = RandomBytes(kClientIdBytes);
  std::mutex connect_mutex_;
  std::atomic<size_t> alternatives_ = 0;

  std::mutex mutex_;
  std::condition_variable closing_;
  std::shared_ptr<Stream> stream_;  // Guarded by mutex_, as are the rest.
  uint64_t next_call_ = 1;
  bool closed_ = false;
};

Resolver FixedResolver(std::string address, Secret secret, Identity identity) {
  return [address = std::move(address), secret = std::move(secret), identity = std::move(identity)] {
    return Result<Endpoint>(Endpoint{address, secret.Issue(identity)});
  };
}

Channel::Channel(Resolver resolver, ChannelOptions options)
    : impl_(std::make_unique<Impl>(std::move(resolver), options)) {}

Channel::~Channel() { Close(); }

bool Channel::IsConnected() { return impl_->WorkingStream() != nullptr; }

void Channel::Close() { impl_->Close(); }

Result<std::string> Channel::CallBytes(std::string_view method, const std::string& request,
                                       std::optional<milliseconds> timeout) {
  return impl_->Call(method, request, timeout);
}

}  // namespace skep::rpc

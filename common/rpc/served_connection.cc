#include "common/rpc/served_connection.h"

#include "common/rpc/method.h"
#include "common/rpc/reply_batch.h"

namespace skep::rpc {
namespace {

// A connection is not read while it has this much unanswered or unsent.
constexpr size_t kMaxOpenCalls = 16384;
constexpr size_t kMaxOpenBytes = kMaxMessageBytes;
constexpr size_t kMaxUnsentBytes = 64 << 20;
constexpr std::chrono::milliseconds kBackOff(5);
// Counted in coarse steps, so that small calls share no counter.
constexpr int64_t kMaxBytesOfAUser = 1 << 30;
constexpr size_t kChargeStep = 128 << 10;
// What a stranger may cost.
constexpr size_t kMaxHelloBytes = 64 << 10;
constexpr std::chrono::seconds kHelloTime(10);

}  // namespace

ServedConnection::~ServedConnection() {
  if (user_) *user_ -= charged_;
}

Result<std::vector<Frame>> ServedConnection::ReceiveHello(const TlsContext* tls) {
  TRY_ASSIGN(auto session, TlsSession::AcceptIfOffered(tls, link_->fd(), kHelloTime));
  link_->Secure(std::move(session));
  const auto deadline = Link::Clock::now() + kHelloTime;
  do {
    TRY_ASSIGN(std::vector<Frame> frames, link_->Receive(deadline));
    if (!frames.empty()) return frames;
  } while (Link::Clock::now() < deadline && link_->received_bytes() <= kMaxHelloBytes);
  return Fail(Code::kUnauthenticated, "the client did not say hello");
}

Result<std::vector<Frame>> ServedConnection::ReceiveCalls(std::chrono::milliseconds wait) {
  Charge();
  if (open_calls_ < kMaxOpenCalls && open_bytes_ < kMaxOpenBytes && link_->unsent_bytes() < kMaxUnsentBytes) {
    return link_->Receive(Link::Clock::now() + wait);
  }
  TRY(link_->Pause(Link::Clock::now() + kBackOff));
  return {};
}

void ServedConnection::Begin(size_t request_bytes) {
  ++open_calls_;
  open_bytes_ += request_bytes;
}

void ServedConnection::Answer(uint64_t id, size_t request_bytes, Result<std::string> result) {
  --open_calls_;
  open_bytes_ -= request_bytes;
  if (result && result->size() > kMaxMessageBytes) {
    result =
        Fail(Code::kLimitExceeded, "a reply of {} bytes is over the limit of {}", result->size(), kMaxMessageBytes);
  }
  if (!dropped_) Send(id, std::move(result));
  Charge();
}

void ServedConnection::Send(uint64_t id, Result<std::string> result) {
  Frame reply{.body = std::move(result ? *result : result.error().message)};
  reply.header.set_id(id);
  reply.header.set_code(result ? 0 : std::to_underlying(result.error().code));
  link_->Queue(std::move(reply));
  ReplyBatch::Flush(link_);
}

void ServedConnection::Charge() {
  const size_t bytes = link_->partial_bytes() + open_bytes_ + link_->unsent_bytes();
  const auto held = static_cast<int64_t>(bytes - bytes % kChargeStep);
  if (held == charged_ || user_ == nullptr) return;
  const int64_t growth = held - charged_.exchange(held);
  const int64_t of_user = *user_ += growth;
  if (of_user <= kMaxBytesOfAUser || growth <= 0) return;
  dropped_ = true;
  link_->End();
}

void ServedConnection::Linger() {
  const auto deadline = Link::Clock::now() + kHelloTime;
  while (Link::Clock::now() < deadline && link_->Pause(deadline)) {
  }
}

}  // namespace skep::rpc

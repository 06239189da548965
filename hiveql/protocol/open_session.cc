#include "hiveql/protocol/open_session.h"

#include <algorithm>
#include <random>

#include "common/random.h"
#include "hiveql/protocol/methods.h"

namespace skep::hiveql {
namespace {

// A namenode that has just taken over hears of each worker at its next heartbeat. Answers are counted, not time, since
// one call may last through a whole failover.
Result<std::vector<pb::WorkerInfo>> AwaitWorkers(FileSystem& fs) {
  constexpr int kEmptyAnswers = 80;
  for (int answers = 1;; ++answers) {
    TRY_ASSIGN(std::vector<pb::WorkerInfo> workers, fs.ListWorkers());
    if (!workers.empty() || answers == kEmptyAnswers) return workers;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Result<OpenedSession> OpenSession(FileSystem& fs, const Credentials& credentials,
                                  const pb::OpenSessionRequest& request) {
  TRY_ASSIGN(std::vector<pb::WorkerInfo> workers, AwaitWorkers(fs));
  std::ranges::shuffle(workers, std::minstd_rand(RandomUint64()));
  std::string causes;
  for (const pb::WorkerInfo& worker : workers) {
    // A statement is never sent twice: the first may have committed.
    auto channel =
        std::make_unique<rpc::Channel>([endpoint = rpc::Endpoint{worker.address(), credentials}] { return endpoint; },
                                       rpc::ChannelOptions{.retry_for = {}, .timeout = rpc::kNoTimeout});
    const auto opened = channel->Call(kOpenSession, request, std::chrono::seconds(20));
    if (opened) return OpenedSession{std::move(channel), opened->prompt()};
    if (!HasCode(opened, Code::kUnavailable) && !HasCode(opened, Code::kTimedOut)) {
      return std::unexpected(opened.error());
    }
    causes += Format(" ({})", opened.error().message);
  }
  return Fail(Code::kUnavailable, "no worker is running{}; `skep cluster start` restarts servers that are down",
              causes);
}

}  // namespace skep::hiveql

#include "namenode/store/committer.h"

#include <algorithm>
#include <future>

#include "common/fault.h"
#include "common/log.h"
#include "common/rpc/reply_batch.h"
#include "namenode/store/clock.h"
#include "namenode/store/keys.h"

namespace skep::namenode {
namespace {

// Bounds how long the first mutation of a group waits for the last.
constexpr size_t kMaxGroupSize = 8192;
constexpr size_t kMaxGroupBytes = 4 << 20;

Result<void> CommitBatch(Journal& journal, Changes batch) {
  TRY(FaultPoint("namenode.before_commit"));
  TRY(journal.Commit(std::move(batch)));
  return FaultPoint("namenode.after_commit");
}

}  // namespace

Result<void> RequireWritable(const pb::Counters& counters) {
  if (counters.safe_mode()) {
    return Fail(Code::kSafeMode, "Name node is in safe mode. Use \"skep dfsadmin -safemode leave\" to turn it off.");
  }
  return {};
}

Committer::Committer(Store& store, Journal& journal, std::function<void()> on_deposed)
    : store_(store), journal_(journal), on_deposed_(std::move(on_deposed)), counters_(store.Latest()->counters()) {
  // Starting from the clock keeps versions and generations growing across the restore of an old backup.
  counters_.set_sequence(std::max(counters_.sequence(), static_cast<uint64_t>(WallNanos() / 1000)));
  thread_ = std::jthread([this] { Loop(); });
}

Committer::~Committer() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  wake_.notify_one();
}

void Committer::Submit(Mutation mutation) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(mutation));
  }
  wake_.notify_one();
}

Result<void> Committer::Run(const std::function<Result<void>(Txn&)>& apply) {
  std::promise<Result<std::string>> promise;
  auto outcome = promise.get_future();
  Submit({.request_key = {},
          .apply = [&apply](Txn& txn) { return apply(txn).transform([] { return std::string(); }); },
          .done = [promise = std::move(promise)](
                      Result<std::string> reply) mutable { promise.set_value(std::move(reply)); }});
  TRY(outcome.get());
  return {};
}

void Committer::Loop() {
  std::deque<Mutation> waiting;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      waiting.swap(queue_);
    }
    while (!waiting.empty()) CommitGroup(waiting);
  }
}

void Committer::CommitGroup(std::deque<Mutation>& waiting) {
  const auto base = store_.Latest();
  Overlay group(*base);
  std::vector<Result<std::string>> replies;
  group_bytes_ = 0;
  while (replies.size() < waiting.size() && replies.size() + group.changes().size() < kMaxGroupSize &&
         group_bytes_ < kMaxGroupBytes) {
    replies.push_back(ApplyOnce(waiting[replies.size()], group));
    if (replies.size() < waiting.size()) continue;
    // Those that came meanwhile would otherwise need a sync of their own.
    const std::scoped_lock lock(mutex_);
    for (; !queue_.empty(); queue_.pop_front()) waiting.push_back(std::move(queue_.front()));
  }
  if (!group.changes().empty()) {
    if (const auto committed = CommitBatch(journal_, std::move(group).TakeChanges()); !committed) {
      Refuse(committed.error());
      std::ranges::fill(replies, std::unexpected(health_.error()));
    }
  }
  const rpc::ReplyBatch batch;
  for (Result<std::string>& reply : replies) {
    waiting.front().done(std::move(reply));
    waiting.pop_front();
  }
}

void Committer::Refuse(const Error& cause) {
  if (cause.code == Code::kUnavailable) {
    health_ = std::unexpected(cause);
    return on_deposed_();
  }
  health_ = Fail(Code::kIoError, "the namenode accepts no changes until it is restarted: {}", cause.message);
  LogError("{}", health_.error().message);
}

Result<std::string> Committer::ApplyOnce(Mutation& mutation, Overlay& group) {
  TRY(health_);
  const bool remembered = !mutation.request_key.empty();
  if (remembered) {
    TRY_ASSIGN(const auto earlier, group.Get(mutation.request_key));
    if (earlier) return earlier->substr(sizeof(uint64_t));
  }
  counters_.set_sequence(counters_.sequence() + 1);
  Txn txn(group, counters_, WallNanos());
  TRY_ASSIGN(std::string reply, mutation.apply(txn));
  if (txn.changes().empty() && txn.counters().safe_mode() == counters_.safe_mode()) return reply;
  if (remembered) txn.Put(std::move(mutation.request_key), keys::Encode(static_cast<uint64_t>(txn.now())) + reply);
  TRY(journal_.Admit(txn.changes()));
  group_bytes_ += CountBytes(txn.changes());
  counters_ = txn.counters();
  group.Absorb(txn);
  group.Save(keys::Make(keys::Tag::kCounters), counters_);
  return reply;
}

}  // namespace skep::namenode

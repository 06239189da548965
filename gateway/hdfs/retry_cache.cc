#include "gateway/hdfs/retry_cache.h"

namespace skep::gateway::hdfs {
namespace {

// As long as HDFS remembers.
constexpr std::chrono::minutes kAnswerLife(10);
constexpr size_t kMaxAnswerBytes = 64 << 20;

size_t CostOf(const std::string& key, const std::string& answer) {
  constexpr size_t kOverhead = 160;
  return kOverhead + key.size() + answer.size();
}

}  // namespace

Result<std::string> RetryCache::Once(std::string key, const std::function<Result<std::string>()>& call) {
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [&] {
    const auto found = answers_.find(key);
    return found == answers_.end() || found->second.has_value();
  });
  const auto [entry, is_new] = answers_.try_emplace(std::move(key));
  if (!is_new) return entry->second.value_or("");

  lock.unlock();
  Result<std::string> answer = call();
  lock.lock();
  if (answer) {
    entry->second = *answer;
    bytes_ += CostOf(entry->first, *answer);
    oldest_first_.emplace_back(Clock::now(), entry);
    ForgetOld();
  } else {
    answers_.erase(entry);
  }
  answered_.notify_all();
  return answer;
}

void RetryCache::ForgetOld() {
  const Clock::time_point horizon = Clock::now() - kAnswerLife;
  while (!oldest_first_.empty() && (bytes_ > kMaxAnswerBytes || oldest_first_.front().first < horizon)) {
    const Answers::iterator entry = oldest_first_.front().second;
    bytes_ -= CostOf(entry->first, entry->second.value_or(""));
    answers_.erase(entry);
    oldest_first_.pop_front();
  }
}

}  // namespace skep::gateway::hdfs

#include "common/revocations.h"

namespace skep {

void Revocations::Add(std::span<const uint64_t> ids) {
  const std::scoped_lock lock(mutex_);
  ids_.insert_range(ids);
}

void Revocations::MarkCurrent() {
  const std::scoped_lock lock(mutex_);
  current_at_ = Clock::now();
  marked_.notify_all();
}

bool Revocations::Contains(uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  return ids_.contains(id);
}

Result<void> Revocations::CheckCurrent() const {
  std::unique_lock lock(mutex_);
  const auto is_current = [this] { return current_at_ && Clock::now() - *current_at_ < kMaxAge; };
  if (marked_.wait_for(lock, std::chrono::seconds(1), is_current)) return {};
  return Fail(Code::kUnavailable, "this server cannot check tokens until it reaches the active namenode");
}

}  // namespace skep

#include "namenode/leases.h"

#include <algorithm>
#include <utility>

#include "common/lost_pin.h"

namespace skep::namenode {

Leases::Leases(const Store& store, std::chrono::milliseconds period, bool fresh)
    : store_(store),
      period_(period),
      start_sequence_(store.Latest()->counters().sequence()),
      reclaim_from_(Clock::now() + (fresh ? 0 : 4) * renew_after()) {}

std::chrono::milliseconds Leases::renew_after() const {
  return std::min<std::chrono::milliseconds>(period_ / 4, std::chrono::seconds(3));
}

void Leases::Renew(const pb::RenewLeasesRequest& request) {
  const auto now = Clock::now();
  const std::scoped_lock lock(mutex_);
  for (const uint64_t lease : request.leases()) renewed_[lease] = now;
  for (const pb::PinInfo& pin : request.pins()) {
    if (const auto known = pins_.find(pin.lease()); known != pins_.end()) {
      known->second.renewed = now;
    } else if (pin.sequence() <= start_sequence_) {
      pins_[pin.lease()] = {.snapshot = nullptr, .sequence = pin.sequence(), .renewed = now};
    }
  }
}

bool Leases::HasLapsed(uint64_t lease) {
  const auto now = Clock::now();
  const std::scoped_lock lock(mutex_);
  return now - renewed_.try_emplace(lease, now).first->second > period_;
}

void Leases::DropLapsed(Clock::time_point checked_at) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(renewed_, [&](const auto& lease) { return checked_at - lease.second > period_; });
  std::erase_if(pins_, [&](const auto& pin) { return checked_at - pin.second.renewed > period_; });
}

void Leases::NoteRevoked(uint64_t inode) {
  const std::scoped_lock lock(mutex_);
  revoked_.push_back(inode);
}

std::vector<uint64_t> Leases::TakeRevoked() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(revoked_, {});
}

pb::PinInfo Leases::Pin(uint64_t lease) {
  const std::scoped_lock lock(mutex_);
  auto snapshot = store_.Latest();
  pb::PinInfo pin;
  pin.set_lease(lease);
  pin.set_sequence(snapshot->counters().sequence());
  pins_[lease] = {.snapshot = std::move(snapshot), .sequence = pin.sequence(), .renewed = Clock::now()};
  return pin;
}

void Leases::Unpin(uint64_t lease) {
  const std::scoped_lock lock(mutex_);
  pins_.erase(lease);
}

Result<std::shared_ptr<const Snapshot>> Leases::SnapshotOf(uint64_t pin) const {
  if (pin == 0) return store_.Latest();
  const std::scoped_lock lock(mutex_);
  const auto found = pins_.find(pin);
  if (found == pins_.end() || !found->second.snapshot) return std::unexpected(LostPin());
  return found->second.snapshot;
}

uint64_t Leases::ReclaimHorizon() const {
  if (Clock::now() < reclaim_from_) return 0;
  const std::scoped_lock lock(mutex_);
  uint64_t horizon = store_.Latest()->counters().sequence();
  for (const auto& [lease, pin] : pins_) horizon = std::min(horizon, pin.sequence);
  return horizon;
}

}  // namespace skep::namenode

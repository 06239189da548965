#include "gateway/hdfs/lease_keeper.h"

#include <cstring>

#include "common/namenode_methods.h"

namespace skep::gateway::hdfs {
namespace {

// HDFS's soft limit.
constexpr std::chrono::minutes kKeptFor(1);
constexpr std::chrono::milliseconds kRenewalPoll(200);

uint64_t LeaseOf(const Secret& secret, std::string_view user, std::string_view client) {
  const std::string signed_name = secret.Sign("hadoop lease", Format("{}\n{}", user, client));
  uint64_t lease = 0;
  std::memcpy(&lease, &signed_name[signed_name.size() - sizeof lease], sizeof lease);
  return lease | 1;
}

}  // namespace

LeaseKeeper::LeaseKeeper(const Secret& secret, rpc::Channel& namenode)
    : secret_(secret), namenode_(namenode), task_(kRenewalPoll, [this] { RenewIfDue(); }) {}

Result<uint64_t> LeaseKeeper::Keep(std::string_view user, std::string_view client) {
  const uint64_t lease = LeaseOf(secret_, user, client);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto kept = last_heard_.find(lease); kept != last_heard_.end()) {
      kept->second = Clock::now();
      return lease;
    }
  }
  // It may be about to lapse, from the last time that this client wrote.
  pb::RenewLeasesRequest request;
  request.add_leases(lease);
  TRY(namenode_.Call(nn::kRenewLeases, request));
  const std::scoped_lock lock(mutex_);
  last_heard_[lease] = Clock::now();
  return lease;
}

void LeaseKeeper::RenewIfDue() {
  const Clock::time_point now = Clock::now();
  if (now < due_) return;
  pb::RenewLeasesRequest request;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(last_heard_, [&](const auto& kept) { return now - kept.second > kKeptFor; });
    for (const auto& [lease, heard] : last_heard_) request.add_leases(lease);
  }
  if (request.leases().empty()) return;
  const auto reply = namenode_.Call(nn::kRenewLeases, request);
  if (reply) due_ = now + std::chrono::milliseconds(reply->renew_after_ms());
}

}  // namespace skep::gateway::hdfs

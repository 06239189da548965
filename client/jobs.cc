#include "client/jobs.h"

#include <algorithm>
#include <mutex>

#include "client/file_system.h"
#include "common/text.h"
#include "common/threads.h"

namespace skep {

std::string FormatCounters(const pb::JobReport& job) {
  const auto printable = [](std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return name;
  };
  std::string text = Format("Counters: {}", job.counters_size());
  const std::string* group = nullptr;
  for (const pb::JobCounter& counter : job.counters()) {
    if (group == nullptr || *group != counter.group()) text += Format("\n\t{}", printable(counter.group()));
    group = &counter.group();
    text += Format("\n\t\t{}={}", printable(counter.name()), counter.value());
  }
  return text;
}

Result<JobListing> JobClient::List() const { return AskAll(kListJobs, ""); }

Result<pb::JobReport> JobClient::Find(std::string_view id) const { return AskForOne(kListJobs, id); }

Result<void> JobClient::Kill(std::string_view id) const {
  TRY_ASSIGN(const pb::JobReport job, AskForOne(kKillJob, id));
  if (job.end_ms() == 0) return {};
  return Fail(Code::kFailedPrecondition, "{} has already ended: it {}", id,
              job.state() == pb::JobReport::KILLED ? "was killed" : ToLower(pb::JobReport::State_Name(job.state())));
}

Result<JobListing> JobClient::AskAll(Method method, std::string_view id) const {
  constexpr int kCallsAtOnce = 32;
  constexpr std::chrono::seconds kTimeout(5);
  TRY_ASSIGN(const std::vector<pb::WorkerInfo> workers, fs_.ListWorkers());
  pb::JobsRequest request;
  request.set_id(id);
  JobListing listing;
  std::mutex mutex;
  TRY(ParallelFor(workers.size(), kCallsAtOnce, [&](size_t i) -> Result<void> {
    const std::string& address = workers[i].address();
    rpc::Channel channel([&] { return rpc::Endpoint{address, credentials_}; }, {.retry_for = {}, .timeout = kTimeout});
    Result<pb::JobsReply> reply = channel.Call(method, request);
    const std::scoped_lock lock(mutex);
    if (HasCode(reply, Code::kUnavailable) || HasCode(reply, Code::kTimedOut)) {
      listing.unheard.push_back(address);
      return {};
    }
    if (!reply) return std::unexpected(reply.error());
    for (pb::JobReport& job : *reply->mutable_jobs()) {
      job.set_worker(address);
      listing.jobs.push_back(std::move(job));
    }
    return {};
  }));
  std::ranges::sort(listing.jobs, std::greater(),
                    [](const pb::JobReport& job) { return std::pair(job.start_ms(), std::string_view(job.id())); });
  return listing;
}

Result<pb::JobReport> JobClient::AskForOne(Method method, std::string_view id) const {
  if (id.empty()) return Fail(Code::kInvalidArgument, "the job's id is empty");
  TRY_ASSIGN(JobListing listing, AskAll(method, id));
  if (!listing.jobs.empty()) return std::move(listing.jobs.front());
  if (listing.unheard.empty()) return Fail(Code::kNotFound, "could not find job {}", id);
  return Fail(Code::kUnavailable, "could not find job {}, but no answer came from {}", id, Join(listing.unheard, ", "));
}

}  // namespace skep

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/identity.h"
#include "common/job_methods.h"
#include "common/result.h"

namespace skep {

class FileSystem;

struct JobListing {
  std::vector<pb::JobReport> jobs;   // The newest first.
  std::vector<std::string> unheard;  // The workers that did not answer.
};

// As Hadoop prints them, by group, with no line feed at the end.
std::string FormatCounters(const pb::JobReport& job);

// The running and recent jobs of all workers: the caller's own, or everyone's for a superuser.
class JobClient {
 public:
  // `credentials` say who calls: Login's in a shell, Secret::Issue's in a server. `fs` must outlive the client.
  JobClient(FileSystem& fs, Credentials credentials) : fs_(fs), credentials_(std::move(credentials)) {}

  Result<JobListing> List() const;
  // kNotFound also for another user's job.
  Result<pb::JobReport> Find(std::string_view id) const;
  // Returns once the job has been told to stop. kFailedPrecondition if it had ended.
  Result<void> Kill(std::string_view id) const;

 private:
  using Method = rpc::Method<pb::JobsRequest, pb::JobsReply>;

  Result<JobListing> AskAll(Method method, std::string_view id) const;
  Result<pb::JobReport> AskForOne(Method method, std::string_view id) const;

  FileSystem& fs_;
  const Credentials credentials_;
};

}  // namespace skep

// The calls about jobs that each worker serves. A caller sees and kills only their own jobs, and a superuser all.
#pragma once

#include "common/proto/jobs.pb.h"
#include "common/rpc/method.h"

namespace skep {

inline constexpr rpc::Method<pb::JobsRequest, pb::JobsReply> kListJobs{"ListJobs"};
// Replies with the job as it was, or with none if this worker does not have it.
inline constexpr rpc::Method<pb::JobsRequest, pb::JobsReply> kKillJob{"KillJob"};

}  // namespace skep

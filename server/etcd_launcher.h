#pragma once

#include "common/config.h"
#include "common/fd.h"
#include "common/result.h"
#include "common/run_record.h"

namespace skep {

// Turns this process into the home's etcd, which goes on holding `record`. Returns only if that fails.
// `owner`, if open, becomes readable when etcd is to be killed. `report` is as for the other servers.
Result<void> BecomeEtcd(const Config& config, RunRecord& record, const Fd& owner, Fd& report);

}  // namespace skep

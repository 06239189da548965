#pragma once

#include "gateway/core/gate.h"
#include "gateway/hdfs/calls.h"

namespace skep::gateway::hdfs {

// Serves one Hadoop RPC connection to its end. Its calls run side by side, and are answered as they finish.
// What breaks the protocol is answered with a fatal error, which is also returned.
Result<void> ServeRpcConnection(int socket, Gate& gate, const CallTable& calls, LeaseKeeper& leases,
                                RetryCache& retries);

}  // namespace skep::gateway::hdfs

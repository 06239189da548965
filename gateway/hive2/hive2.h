#pragma once

#include "gateway/core/protocol.h"

namespace skep::gateway {

// HiveServer2, for JDBC, PyHive and impyla.
Result<std::unique_ptr<Front>> StartHive2(Gate& gate, Listener listener);

}  // namespace skep::gateway

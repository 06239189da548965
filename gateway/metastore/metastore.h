#pragma once

#include "gateway/core/protocol.h"

namespace skep::gateway {

// The Hive Metastore, for Spark and Trino.
Result<std::unique_ptr<Front>> StartMetastore(Gate& gate, Listener listener);

}  // namespace skep::gateway

#pragma once

#include <memory>

#include "gateway/core/protocol.h"

namespace skep::gateway {

// hdfs://: the namenode's side of HDFS's ClientProtocol. Block data goes straight to the datanodes.
Result<std::unique_ptr<Front>> StartHdfs(Gate& gate, Listener listener);

}  // namespace skep::gateway

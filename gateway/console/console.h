#pragma once

#include <memory>

#include "gateway/core/protocol.h"

namespace skep::gateway::console {

// The page, the calls under /api that it makes, and WebHDFS for it to move files with.
Result<std::unique_ptr<Front>> Start(Gate& gate, Listener listener);

}  // namespace skep::gateway::console

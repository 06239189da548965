#pragma once

#include <string>

#include "common/config.h"
#include "common/proto/ha.pb.h"
#include "common/result.h"
#include "common/rpc/channel.h"

namespace skep {

// Asks that one namenode, whatever its state. It soon gives up on one that is down or silent.
Result<pb::HaStatus> AskHaStatus(const rpc::Endpoint& namenode);
// The same for the owner of the home.
Result<pb::HaStatus> AskHaStatus(const Config& config, const std::string& address);

}  // namespace skep

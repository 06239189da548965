#pragma once

#include "common/proto/gateways.pb.h"
#include "common/rpc/method.h"

namespace skep::nn {

// How the machines of a cluster learn which hdfs:// addresses are their own.
inline constexpr rpc::Method<pb::GatewaysRequest, pb::GatewaysReply> kGateways{"Gateways"};

}  // namespace skep::nn

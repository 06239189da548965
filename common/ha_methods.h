#pragma once

#include "common/proto/blocks.pb.h"
#include "common/proto/ha.pb.h"
#include "common/rpc/method.h"

// The calls that every namenode answers, whether or not it is the active one.
namespace skep::nn {

inline constexpr rpc::Method<pb::Empty, pb::HaStatus> kHaStatus{"HaStatus"};
inline constexpr rpc::Method<pb::HaTransition, pb::Empty> kHaTransition{"HaTransition"};

}  // namespace skep::nn

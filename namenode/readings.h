#pragma once

#include "common/metrics.h"
#include "namenode/state.h"

namespace skep::namenode {

// The metrics of a namenode that is active.
void ReadCluster(const State& state, Readings& readings);

}  // namespace skep::namenode

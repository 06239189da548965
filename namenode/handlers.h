#pragma once

#include "common/rpc/server.h"
#include "namenode/state.h"
#include "namenode/upkeep/upkeep.h"
#include "namenode/workers.h"

// These only check who calls, and forward. What they are given must outlive the server's serving.
namespace skep::namenode {

Result<void> RequireService(const Identity& caller);

void HandleClients(rpc::Server& server, const State& state);
void HandleServers(rpc::Server& server, const State& state, Upkeep& upkeep, Workers& workers);
void HandleOperators(rpc::Server& server, const State& state, Balancer& balancer);
void HandleTokens(rpc::Server& server, const State& state);
void HandleGateways(rpc::Server& server);

}  // namespace skep::namenode

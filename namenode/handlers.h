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

// A standby's copy of the revoked tokens lags behind its database, so call this before it serves.
Result<void> LoadRevocations(const State& state);

}  // namespace skep::namenode

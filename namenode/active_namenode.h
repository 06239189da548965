#pragma once

#include <optional>

#include "common/rpc/server.h"
#include "common/service.h"
#include "namenode/state.h"
#include "namenode/upkeep/upkeep.h"
#include "namenode/workers.h"

namespace skep::namenode {

// Serves the namespace. A sole namenode has one for life; of several, the elected one has one for its term.
class ActiveNamenode {
 public:
  // The arguments must outlive it. `fresh` says that nobody has used the namespace yet.
  ActiveNamenode(const ServiceOptions& service, const Options& options, Store& store, Journal& journal, bool fresh);
  ~ActiveNamenode();

  // Call once, then add any further handlers to the server, and start that.
  Result<void> Prepare();
  rpc::Server& server() { return server_; }

 private:
  rpc::Server server_;
  Committer committer_;
  Datanodes datanodes_;
  Leases leases_;
  Workers workers_;
  const State state_;
  std::optional<Upkeep> upkeep_;
};

}  // namespace skep::namenode

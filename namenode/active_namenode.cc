#include "namenode/active_namenode.h"

#include "namenode/blocks/block_table.h"
#include "namenode/handlers.h"

namespace skep::namenode {

ActiveNamenode::ActiveNamenode(const ServiceOptions& service, const Options& options, Store& store, Journal& journal,
                               bool fresh)
    : server_(service.secret),
      // A mutation whose fate is unknown gets no answer, so its client sends it again, to the next namenode.
      committer_(store, journal, [this] { server_.EndConnections(); }),
      datanodes_(options, store, committer_),
      leases_(store, options.lease, fresh),
      state_{.options = options,
             .secret = service.secret,
             .store = store,
             .committer = committer_,
             .datanodes = datanodes_,
             .leases = leases_} {}

// Queued mutations use the parts that are destroyed before the committer.
ActiveNamenode::~ActiveNamenode() {
  server_.Stop();
  upkeep_.reset();
  (void)committer_.Run([](Txn&) { return Result<void>(); });
}

Result<void> ActiveNamenode::Prepare() {
  TRY(committer_.Run(StartEpoch));
  TRY(datanodes_.Load());
  TRY(LoadRevocations(state_));
  Upkeep& upkeep = upkeep_.emplace(state_);
  HandleClients(server_, state_);
  HandleServers(server_, state_, upkeep, workers_);
  HandleOperators(server_, state_, upkeep.balancer());
  return {};
}

}  // namespace skep::namenode

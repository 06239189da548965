#include "namenode/namenode.h"

#include "client/file_system.h"
#include "client/trash.h"
#include "common/log.h"
#include "common/login.h"
#include "namenode/blocks/block_table.h"
#include "namenode/data_folder.h"
#include "namenode/handlers.h"
#include "namenode/ops/mutations.h"

namespace skep::namenode {
namespace {

// Often, so that a cluster that never runs for long still empties its trash.
constexpr int kHeartbeatsBetweenTrashSweeps = 60;

class Namenode : public Service {
 public:
  Namenode(ServiceOptions service, const Options& options, DataFolder folder)
      : service_(std::move(service)), options_(options), folder_(std::move(folder)) {}

  std::string address() const override { return server_.address(); }

  Result<void> Start(const Binding& binding) {
    TRY(committer_.Run([this](Txn& txn) -> Result<void> {
      if (txn.counters().last_inode() == 0) {
        if (!folder_.dir.needs_format()) {
          return Fail(Code::kCorrupt, "the database in {} has lost its namespace", service_.dir.native());
        }
        TRY(FormatNamespace(txn));
      }
      return StartEpoch(txn);
    }));
    if (folder_.dir.needs_format()) TRY(folder_.dir.FinishFormat());
    TRY(datanodes_.Load());
    upkeep_.emplace(state_);
    HandleClients(server_, state_);
    HandleServers(server_, state_, *upkeep_, workers_);
    HandleOperators(server_, state_, upkeep_->balancer());
    TRY(server_.Start(binding));
    TRY_ASSIGN(login_, LoginServer::Start(service_.config, service_.secret, server_.address()));
    trash_sweeper_.emplace(kHeartbeatsBetweenTrashSweeps * options_.heartbeat, [this] {
      if (const auto swept = SweepTrash(); !swept) LogWarning("emptying the trash: {}", swept.error().message);
    });
    return {};
  }

  // Queued mutations use the parts that are destroyed before the committer.
  ~Namenode() override {
    trash_sweeper_.reset();
    login_.reset();
    server_.Stop();
    upkeep_.reset();
    (void)committer_.Run([](Txn&) { return Result<void>(); });
  }

 private:
  Result<void> SweepTrash() const {
    TRY_ASSIGN(const auto fs, FileSystem::Connect(service_.config, service_.secret, Identity::Service()));
    return SweepAllTrash(*fs, std::chrono::ceil<std::chrono::minutes>(options_.trash_retention));
  }

  const ServiceOptions service_;
  const Options options_;
  DataFolder folder_;
  Store& store_ = *folder_.store;
  LocalJournal journal_{store_};
  Committer committer_{store_, journal_};
  Datanodes datanodes_{options_, store_, committer_};
  Leases leases_{store_, options_.lease, folder_.dir.needs_format()};
  Workers workers_;
  const State state_{.options = options_,
                     .secret = service_.secret,
                     .store = store_,
                     .committer = committer_,
                     .datanodes = datanodes_,
                     .leases = leases_};
  std::optional<Upkeep> upkeep_;
  rpc::Server server_{service_.secret};
  std::unique_ptr<LoginServer> login_;
  std::optional<PeriodicTask> trash_sweeper_;
};

}  // namespace

Result<std::unique_ptr<Service>> StartNamenode(const ServiceOptions& options) {
  ConfigSection section = options.config.Section("namenode", options.name);
  TRY_ASSIGN(const Binding binding, Binding::Read(options, section));
  TRY_ASSIGN(const Options settings, Options::Read(section));
  TRY_ASSIGN(DataFolder folder, DataFolder::Open(options.dir, options.secret.cluster_id(), settings.cache_bytes));
  auto namenode = std::make_unique<Namenode>(options, settings, std::move(folder));
  TRY(namenode->Start(binding));
  return namenode;
}

}  // namespace skep::namenode

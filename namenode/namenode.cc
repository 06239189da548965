#include "namenode/namenode.h"

#include "client/file_system.h"
#include "client/trash.h"
#include "common/cluster_settings.h"
#include "common/ha_methods.h"
#include "common/log.h"
#include "common/login.h"
#include "common/metrics.h"
#include "common/tls.h"
#include "namenode/active_namenode.h"
#include "namenode/data_folder.h"
#include "namenode/etcd/local_member.h"
#include "namenode/ha/batch.h"
#include "namenode/ha/contender.h"

namespace skep::namenode {
namespace {

// Often, so that a cluster that never runs for long still empties its trash.
constexpr int kHeartbeatsBetweenTrashSweeps = 60;

void HandleHaCallsAlone(rpc::Server& server) {
  server.Handle(nn::kHaStatus, [](const rpc::CallContext&, const pb::Empty&) {
    pb::HaStatus status;
    status.set_state(pb::HaStatus::ACTIVE);
    return status;
  });
  server.Handle(nn::kHaTransition, [](const rpc::CallContext&, const pb::HaTransition& request) -> Result<pb::Empty> {
    if (request.state() == pb::HaStatus::ACTIVE) return pb::Empty();
    return Fail(Code::kFailedPrecondition, "HA for namenode is not enabled: this is the cluster's only one");
  });
}

class Namenode : public Service {
 public:
  Namenode(ServiceOptions service, const Options& options, DataFolder folder)
      : service_(std::move(service)), options_(options), folder_(std::move(folder)) {}

  std::string address() const override { return address_; }

  Result<void> Start(const Binding& binding) {
    TRY_ASSIGN(ClusterSettings cluster, ClusterSettings::Read(service_.config));
    if (cluster.etcd.empty()) cluster.etcd = etcd::FindLocalMember(service_.config);
    TRY(cluster.etcd.empty() ? ServeAlone(binding, cluster) : Contend(binding, cluster));
    TRY_ASSIGN(login_, LoginServer::Start(service_.config, service_.secret, address_, service_.name));
    probe_.emplace([this](Readings& readings) { Read(readings); });
    trash_sweeper_.emplace(kHeartbeatsBetweenTrashSweeps * options_.heartbeat, [this] {
      if (const auto swept = SweepTrash(); !swept) LogWarning("emptying the trash: {}", swept.error().message);
    });
    return {};
  }

 private:
  Result<void> ServeAlone(const Binding& binding, const ClusterSettings& cluster) {
    if (service_.name != "namenode" || cluster.namenodes.size() > 1) {
      return Fail(Code::kFailedPrecondition,
                  "several namenodes need etcd: list its members under [cluster] etcd, or use "
                  "`skep cluster start --namenodes N`");
    }
    TRY_ASSIGN(const auto position, PositionOf(*folder_.store));
    if (position) {
      return Fail(Code::kFailedPrecondition,
                  "{} follows a journal in etcd, and may lack its last changes. To run one namenode without etcd, "
                  "restore a backup from `skep dfsadmin -backup`",
                  service_.dir.native());
    }
    const bool fresh = !folder_.has_namespace();
    TRY(folder_.FormatIfNew());
    ActiveNamenode& sole = sole_.emplace(service_, options_, *folder_.store, journal_.emplace(*folder_.store), fresh);
    TRY(sole.Prepare());
    HandleHaCallsAlone(sole.server());
    TRY(sole.server().Start(binding));
    address_ = sole.server().address();
    return {};
  }

  Result<void> Contend(const Binding& binding, const ClusterSettings& cluster) {
    const std::filesystem::path home = service_.config.home();
    TRY_ASSIGN(auto etcd,
               etcd::Client::Open(cluster.etcd, {home / kAuthorityFile, home / kCertificateFile, home / kKeyFile}));
    Contender& contender = contender_.emplace(service_, options_, binding, folder_, std::move(etcd));
    TRY(contender.Start(cluster.namenodes));
    address_ = contender.address();
    return {};
  }

  void Read(Readings& readings) const {
    const pb::HaStatus status = contender_ ? contender_->status() : pb::HaStatus();
    readings.Gauge("active", "1 if this namenode serves clients.",
                   !contender_ || status.state() == pb::HaStatus::ACTIVE);
    if (!status.problem().empty()) readings.Trouble(status.problem());
  }

  Result<void> SweepTrash() const {
    if (contender_ && contender_->status().state() != pb::HaStatus::ACTIVE) return {};
    TRY_ASSIGN(const auto fs, FileSystem::Connect(service_.config, service_.secret, Identity::Service()));
    return SweepAllTrash(*fs, std::chrono::ceil<std::chrono::minutes>(options_.trash_retention));
  }

  const ServiceOptions service_;
  const Options options_;
  DataFolder folder_;
  std::string address_;
  // Either the first two, or the third.
  std::optional<LocalJournal> journal_;
  std::optional<ActiveNamenode> sole_;
  std::optional<Contender> contender_;
  std::unique_ptr<LoginServer> login_;
  std::optional<PeriodicTask> trash_sweeper_;
  std::optional<Probe> probe_;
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

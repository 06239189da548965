#include "datanode/datanode.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/binding.h"
#include "common/cluster_settings.h"
#include "common/data_dir.h"
#include "common/log.h"
#include "datanode/housekeeper.h"
#include "datanode/namenode_link.h"
#include "datanode/traffic.h"
#include "datanode/transfer_server.h"

namespace skep::datanode {
namespace {

using namespace std::chrono_literals;

// Of the files that docs/formats/datanode.md describes.
constexpr int kFormat = 1;

struct Options {
  std::vector<std::string> more_disks;
  uint64_t reserved = 0;
  Binding binding;
  std::string rack;
  bool local_reads = true;
  uint64_t copy_rate = 0;
  ScrubOptions scrub;
};

Result<Options> ReadOptions(const ServiceOptions& service) {
  ConfigSection section = service.config.Section("datanode", service.name);
  TransferOptions::Read(section);
  TRY_ASSIGN(Binding binding, Binding::Read(service, section));
  Options options{.more_disks = section.Strings("more_disks"),
                  .reserved = static_cast<uint64_t>(section.Size("reserved", 64 << 20)),
                  .binding = std::move(binding),
                  .rack = section.String("rack", "/default-rack"),
                  .local_reads = section.Bool("local_reads", true),
                  .copy_rate = static_cast<uint64_t>(section.Size("copy_rate", 256 << 20, 1 << 20)),
                  .scrub = {.period = std::max(section.Duration("scrub_period", 7 * 24h), 1ms),
                            .rate = static_cast<uint64_t>(section.Size("scrub_rate", 16 << 20, 64 << 10))}};
  TRY(section.Finish());
  return options;
}

class Datanode final : public Service {
 public:
  explicit Datanode(const ServiceOptions& service)
      : pool_(service.config, service.secret.Issue(Identity::Service()),
              [secret = service.secret] { return secret.Issue(Identity::Service()).token; }) {}

  Result<void> Start(const ServiceOptions& service);
  std::string address() const override { return address_; }

 private:
  Result<void> OpenStore(const ServiceOptions& service, const Options& options);
  Result<void> ClaimFolder(const Volume& volume, const std::string& cluster_id);

  std::string address_;
  std::vector<DataDir> folders_;
  DatanodePool pool_;
  std::unique_ptr<ReplicaStore> store_;
  std::optional<TransferServer> server_;
  std::optional<Housekeeper> housekeeper_;
  std::optional<NamenodeLink> link_;
};

Result<void> Datanode::ClaimFolder(const Volume& volume, const std::string& cluster_id) {
  TRY_ASSIGN(DataDir folder, DataDir::Open(volume.root(), "datanode", cluster_id, kFormat));
  if (folder.needs_format()) {
    TRY(volume.MakeLayout());
    TRY(folder.FinishFormat());
  }
  folders_.push_back(std::move(folder));
  return {};
}

Result<void> Datanode::OpenStore(const ServiceOptions& service, const Options& options) {
  std::vector<std::unique_ptr<Volume>> volumes;
  TRY(ClaimFolder(*volumes.emplace_back(std::make_unique<Volume>(service.dir, options.reserved)),
                  service.secret.cluster_id()));
  for (const std::string& path : options.more_disks) {
    Volume& volume = *volumes.emplace_back(std::make_unique<Volume>(service.config.home() / path, options.reserved));
    const Result<void> claimed = ClaimFolder(volume, service.secret.cluster_id());
    // A broken disk is survived; a folder that is someone else's is a mistake to put right.
    if (!HasCode(claimed, Code::kIoError)) {
      TRY(claimed);
      continue;
    }
    LogError("the disk of {} has failed: {}", path, claimed.error().message);
    volume.MarkFailed();
  }
  TRY_ASSIGN(store_, ReplicaStore::Open(std::move(volumes)));
  return {};
}

Result<void> Datanode::Start(const ServiceOptions& service) {
  TRY_ASSIGN(const Options options, ReadOptions(service));
  TRY(OpenStore(service, options));

  TRY_ASSIGN(Listener tcp, options.binding.Listen());
  address_ = tcp.address;
  TRY_ASSIGN(const HostAndPort advertised, SplitAddress(address_));
  pb::DatanodeInfo self;
  self.set_id(folders_.front().id());
  self.set_host(advertised.host);
  self.set_port(advertised.port);
  self.set_rack(options.rack);
  Fd local;
  if (options.local_reads) {
    self.set_local_socket(service.config.SocketOf(service.name).native());
    TRY_ASSIGN(local, ListenUnix(self.local_socket()));
  }

  TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(service.config));
  server_.emplace(*store_, pool_, service.secret, std::move(tcp.fd), std::move(local), cluster.trusted_networks);
  housekeeper_.emplace(*store_, options.scrub);
  link_.emplace(service, std::move(self), *store_, pool_, options.copy_rate, [this] {
    pb::DatanodeStats stats = store_->Stats();
    stats.set_active_transfers(server_->active_transfers());
    stats.set_bytes_read(traffic.bytes_read);
    stats.set_bytes_written(traffic.bytes_written);
    return stats;
  });
  return link_->Start();
}

}  // namespace

Result<std::unique_ptr<Service>> StartDatanode(const ServiceOptions& options) {
  auto datanode = std::make_unique<Datanode>(options);
  TRY(datanode->Start(options));
  return datanode;
}

}  // namespace skep::datanode

#include "gateway/gateway.h"

#include <vector>

#include "common/binding.h"
#include "common/data_dir.h"
#include "common/text.h"
#include "gateway/core/protocol.h"

// One include for each protocol.

#include "gateway/hdfs/hdfs_front.h"
#include "gateway/hive2/hive2.h"
#include "gateway/metastore/metastore.h"
#include "gateway/webhdfs/webhdfs.h"

// console

namespace skep::gateway {
namespace {

constexpr int kGatewayFormat = 1;

constexpr auto kProtocols = std::to_array<Protocol>({
    {"hdfs", "hdfs", 8020, StartHdfs},

    {"hive2", "jdbc:hive2", 10000, StartHive2},

    {"metastore", "thrift", 9083, StartMetastore},

    {"webhdfs", "http", 9870, webhdfs::Start},

    {"console", "http", 8888, nullptr},
});

int PortOf(std::string_view address) {
  return static_cast<int>(ParseInt(address.substr(address.rfind(':') + 1)).value_or(0));
}

// A port that the operator chose is that port or an error. Otherwise the last run's is best, since clients know it.
Result<Listener> Listen(const Protocol& protocol, Binding binding, ConfigSection& settings, const Urls& last_urls) {
  const std::string setting = Format("{}_port", protocol.name);
  const auto chosen = static_cast<int>(settings.Int(setting, -1, 0, UINT16_MAX));
  const auto last = last_urls.find(protocol.name);
  const int preferred = last == last_urls.end() ? protocol.usual_port : PortOf(last->second);
  binding.port = chosen < 0 ? preferred : chosen;
  TRY_ASSIGN(Listener listener, binding.Listen());
  if (chosen > 0 && PortOf(listener.address) != chosen) {
    return Fail(Code::kBusy, "{} is {}, and that port is taken", setting, chosen);
  }
  return listener;
}

class Gateway : public Service {
 public:
  explicit Gateway(DataDir dir) : dir_(std::move(dir)) {}

  Result<void> Start(const ServiceOptions& options) {
    ConfigSection settings = options.config.Section("gateway", options.name);
    TRY_ASSIGN(const Binding binding, Binding::Read(options, settings));
    if (!binding.any_port_will_do || binding.advertised_port != 0) {
      return Fail(Code::kInvalidArgument,
                  "[gateway] has a port for each protocol: set hdfs_port, hive2_port and so on");
    }
    std::vector<Listener> listeners;
    Urls urls;
    for (const Protocol& protocol : kProtocols) {
      TRY_ASSIGN(listeners.emplace_back(), Listen(protocol, binding, settings, options.last_urls));
      const bool secure = protocol.scheme == "http" && !IsLoopback(binding.host);
      urls.emplace(protocol.name, Format("{}://{}", secure ? "https" : protocol.scheme, listeners.back().address));
    }
    TRY(settings.Finish());
    address_ = listeners.front().address;
    gate_ = std::make_unique<Gate>(options, std::move(urls));
    for (size_t i = 0; i < kProtocols.size(); ++i) {
      if (kProtocols[i].start == nullptr) continue;
      TRY_ASSIGN(fronts_.emplace_back(), kProtocols[i].start(*gate_, std::move(listeners[i])));
    }
    return {};
  }

  std::string address() const override { return address_; }
  Urls urls() const override { return gate_->urls(); }

 private:
  const DataDir dir_;
  std::string address_;
  std::unique_ptr<Gate> gate_;
  std::vector<std::unique_ptr<Front>> fronts_;
};

}  // namespace

Result<std::unique_ptr<Service>> StartGateway(const ServiceOptions& options) {
  TRY_ASSIGN(DataDir dir, DataDir::Open(options.dir, "gateway", options.secret.cluster_id(), kGatewayFormat));
  if (dir.needs_format()) TRY(dir.FinishFormat());
  auto gateway = std::make_unique<Gateway>(std::move(dir));
  TRY(gateway->Start(options));
  return gateway;
}

}  // namespace skep::gateway

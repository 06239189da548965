#include "common/binding.h"

#include "common/cluster_settings.h"
#include "common/service.h"
#include "common/tls.h"

namespace skep {
namespace {

constexpr std::string_view kEveryInterface = "0.0.0.0";

Result<void> CheckFitForNetwork(const Binding& binding, const ServiceOptions& service) {
  if (service.secret.tls() == nullptr) {
    return Fail(Code::kFailedPrecondition, "listening on {} needs {}, {} and {} in {}; `skep cluster init` makes them",
                binding.listen, kAuthorityFile, kCertificateFile, kKeyFile, service.config.home().native());
  }
  return service.secret.tls()->CheckOwnCertificate(binding.host);
}

}  // namespace

Result<Binding> Binding::Read(const ServiceOptions& service, ConfigSection& section) {
  TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(service.config));
  Binding binding;
  binding.host = section.String("host", cluster.host.empty() ? kLoopback : cluster.host);
  const std::string_view usual = IsLoopback(binding.host) ? binding.host : kEveryInterface;
  binding.listen = section.String("listen", cluster.listen.empty() ? usual : cluster.listen);
  const auto chosen = static_cast<int>(section.Int("port", 0, 0, UINT16_MAX));
  binding.any_port_will_do = chosen == 0;
  binding.port = chosen == 0 ? service.preferred_port : chosen;
  binding.advertised_port = static_cast<int>(section.Int("advertised_port", 0, 0, UINT16_MAX));
  TRY(CheckHostName(binding.host));
  if (!IsLoopback(binding.listen)) TRY(CheckFitForNetwork(binding, service));
  return binding;
}

Result<Listener> Binding::Listen() const {
  TRY_ASSIGN(Listener listener, ListenTcp(port, listen));
  TRY_ASSIGN(const HostAndPort taken, SplitAddress(listener.address));
  if (!any_port_will_do && taken.port != port) return Fail(Code::kBusy, "port {} of {} is taken", port, listen);
  listener.address = Format("{}:{}", host, advertised_port == 0 ? taken.port : advertised_port);
  return listener;
}

}  // namespace skep

#include "common/cluster_settings.h"

#include "common/socket.h"

namespace skep {

Result<ClusterSettings> ClusterSettings::Read(const Config& config) {
  ConfigSection section = config.Section("cluster");
  ClusterSettings settings{.namenodes = section.Strings("namenodes"),
                           .etcd = section.Strings("etcd"),
                           .host = section.String("host", ""),
                           .listen = section.String("listen", ""),
                           .aliases = section.Strings("aliases")};
  const std::vector<std::string> networks = section.Strings("trusted_networks");
  TRY(section.Finish());
  const std::string place = Format("{} [cluster]", config.file().native());
  TRY_ASSIGN(settings.trusted_networks, WithContext(Networks::Parse(networks), place + " trusted_networks"));
  for (const std::string& address : settings.namenodes) TRY(WithContext(SplitAddress(address), place + " namenodes"));
  return settings;
}

}  // namespace skep

#pragma once

#include <string>
#include <vector>

#include "common/config.h"
#include "common/networks.h"
#include "common/result.h"

namespace skep {

// The [cluster] section, which clients and servers share. A cluster on one machine needs none.
struct ClusterSettings {
  std::vector<std::string> namenodes;  // Each is host:port. If there are none, the home's sockets lead to them.
  std::vector<std::string> etcd;       // The URLs of its members.
  Networks trusted_networks;           // From where Hadoop's plain protocols are accepted.
  std::string host;                    // The name by which the others reach this machine. May be empty.
  std::string listen;                  // The address that its servers listen on. May be empty.
  std::vector<std::string> aliases;    // More hosts, with or without a port, that mean this cluster after hdfs://.

  static Result<ClusterSettings> Read(const Config& config);
};

}  // namespace skep

#include "shell/cluster/namenode_status.h"

#include "common/ha_methods.h"

namespace skep {

Result<pb::HaStatus> AskHaStatus(const rpc::Endpoint& namenode) {
  // A namenode closes its port for a moment when its state changes.
  rpc::Channel channel([namenode] { return namenode; },
                       {.retry_for = std::chrono::milliseconds(500), .timeout = std::chrono::seconds(2)});
  return channel.Call(nn::kHaStatus, pb::Empty());
}

Result<pb::HaStatus> AskHaStatus(const Config& config, const std::string& address) {
  TRY_ASSIGN(const Secret secret, Secret::Load(config.key_file()));
  return AskHaStatus({.address = address, .credentials = secret.Issue(Identity::Service())});
}

}  // namespace skep

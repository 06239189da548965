#include "shell/connect.h"

#include "client/file_system.h"
#include "shell/cluster/cluster_command.h"

namespace skep {

Result<std::shared_ptr<FileSystem>> ConnectToCluster(std::string_view proxy_user) {
  TRY_ASSIGN(const Config config, Config::FromEnvironment());
  TRY(StartClusterIfDown(config));
  return FileSystem::Connect(config, proxy_user);
}

}  // namespace skep

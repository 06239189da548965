#pragma once

#include <memory>
#include <string_view>

#include "common/result.h"

namespace skep {

class FileSystem;

// The Connector of our programs: opens the cluster that the environment names, and starts a local one that is down.
Result<std::shared_ptr<FileSystem>> ConnectToCluster(std::string_view proxy_user);

}  // namespace skep

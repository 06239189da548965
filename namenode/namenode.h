#pragma once

#include <memory>

#include "common/result.h"
#include "common/service.h"

namespace skep::namenode {

// Opens the data folder, formatting it only if it is empty, and returns once the namenode serves.
// One of several returns once it is a standby, or after a few seconds if it has to wait for etcd or for another.
Result<std::unique_ptr<Service>> StartNamenode(const ServiceOptions& options);

}  // namespace skep::namenode

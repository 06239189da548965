#pragma once

#include <memory>
#include <string_view>

#include "common/service.h"

namespace skep::gateway {

// Serves /metrics and /health for the server, of any role, that runs in this process. `settings` is [monitoring].
Result<std::unique_ptr<Service>> StartMonitor(const ServiceOptions& options, std::string_view role,
                                              ConfigSection& settings);

}  // namespace skep::gateway

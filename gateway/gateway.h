#pragma once

#include <memory>

#include "common/result.h"
#include "common/service.h"

namespace skep::gateway {

// The server of other people's protocols and of the console.
Result<std::unique_ptr<Service>> StartGateway(const ServiceOptions& options);

}  // namespace skep::gateway

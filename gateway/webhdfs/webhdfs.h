#pragma once

#include <memory>
#include <string_view>

#include "gateway/core/protocol.h"
#include "gateway/http/message.h"

namespace skep::gateway::webhdfs {

inline constexpr std::string_view kPrefix = "/webhdfs/v1";

Result<std::unique_ptr<Front>> Start(Gate& gate, Listener listener);
// Answers a request for a path under kPrefix.
Result<http::Response> Handle(Gate& gate, const http::Request& request);

}  // namespace skep::gateway::webhdfs

#pragma once

#include <memory>
#include <string>

#include "gateway/core/protocol.h"
#include "gateway/http/message.h"

namespace skep::gateway::http {

// Serves the gateway's `protocol` over HTTP/1.1, with a thread for each connection. A request with a foreign Host does
// not reach `handler`. A failure is answered as by ErrorResponse.
std::unique_ptr<Front> Serve(const std::string& protocol, Gate& gate, Listener listener, Handler handler);

}  // namespace skep::gateway::http

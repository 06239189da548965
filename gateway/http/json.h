#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "gateway/http/message.h"

namespace skep::gateway::http {

using Json = nlohmann::json;

inline constexpr const char* kJsonType = "application/json";

// Bytes that are not UTF-8 become U+FFFD.
std::string JsonText(const Json& value);
Response JsonResponse(const Json& value);
// WebHDFS's RemoteException, with the status that goes with it.
Response ErrorResponse(const Error& error);

}  // namespace skep::gateway::http

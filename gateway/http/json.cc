#include "gateway/http/json.h"

#include "common/hadoop/exceptions.h"

namespace skep::gateway::http {
namespace {

// WebHDFS clients know three failures by other classes than RPC clients do.
std::pair<int, std::string_view> RefusalOf(const Error& error) {
  if (error.code == Code::kInvalidArgument) return {400, "java.lang.IllegalArgumentException"};
  if (error.code == Code::kUnauthenticated) return {401, "java.lang.SecurityException"};
  if (error.code == Code::kInternal) return {500, "java.lang.RuntimeException"};
  const bool missing = error.code == Code::kNotFound || error.code == Code::kIsADirectory;
  return {missing ? 404 : error.code == Code::kUnsupported ? 400 : 403, hadoop::JavaClassOf(error)};
}

}  // namespace

std::string JsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Response JsonResponse(const Json& value) { return {.content_type = kJsonType, .body = JsonText(value)}; }

Response ErrorResponse(const Error& error) {
  const auto [status, java_class] = RefusalOf(error);
  Response response = JsonResponse({{"RemoteException",
                                     {{"exception", java_class.substr(java_class.rfind('.') + 1)},
                                      {"javaClassName", java_class},
                                      {"message", error.message}}}});
  response.status = status;
  if (error.code == Code::kUnauthenticated) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace skep::gateway::http

#include "gateway/http/json.h"

namespace skep::gateway::http {
namespace {

struct Refusal {
  int status;
  std::string_view java_class;
};

Refusal RefusalOf(Code code) {
  switch (code) {
    case Code::kInvalidArgument:
      return {400, "java.lang.IllegalArgumentException"};
    case Code::kUnsupported:
      return {400, "java.lang.UnsupportedOperationException"};
    case Code::kUnauthenticated:
      return {401, "java.lang.SecurityException"};
    case Code::kNotFound:
      return {404, "java.io.FileNotFoundException"};
    case Code::kInternal:
      return {500, "java.lang.RuntimeException"};
    case Code::kPermissionDenied:
      return {403, "org.apache.hadoop.security.AccessControlException"};
    case Code::kAlreadyExists:
      return {403, "org.apache.hadoop.fs.FileAlreadyExistsException"};
    case Code::kNotADirectory:
      return {403, "org.apache.hadoop.fs.ParentNotDirectoryException"};
    case Code::kNotEmpty:
      return {403, "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException"};
    case Code::kBusy:
      return {403, "org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException"};
    case Code::kSafeMode:
      return {403, "org.apache.hadoop.hdfs.server.namenode.SafeModeException"};
    case Code::kQuotaExceeded:
      return {403, "org.apache.hadoop.hdfs.protocol.QuotaExceededException"};
    default:
      return {403, "java.io.IOException"};
  }
}

}  // namespace

std::string JsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Response JsonResponse(const Json& value) { return {.content_type = kJsonType, .body = JsonText(value)}; }

Response ErrorResponse(const Error& error) {
  const auto [status, java_class] = RefusalOf(error.code);
  Response response = JsonResponse({{"RemoteException",
                                     {{"exception", java_class.substr(java_class.rfind('.') + 1)},
                                      {"javaClassName", java_class},
                                      {"message", error.message}}}});
  response.status = status;
  if (error.code == Code::kUnauthenticated) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace skep::gateway::http

#include "common/hadoop/exceptions.h"

#include <algorithm>
#include <array>

namespace skep::hadoop {
namespace {

struct JavaClass {
  Code code;
  std::string_view name;
  std::string_view words = {};  // Of the message, where one code stands for two classes.
};

// The first that fits is taken, in either direction.
constexpr auto kJavaClasses = std::to_array<JavaClass>({
    {Code::kNotFound, "java.io.FileNotFoundException"},
    {Code::kIsADirectory, "java.io.FileNotFoundException"},
    {Code::kAlreadyExists, "org.apache.hadoop.fs.FileAlreadyExistsException"},
    {Code::kNotADirectory, "org.apache.hadoop.fs.ParentNotDirectoryException"},
    {Code::kNotEmpty, "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException"},
    {Code::kPermissionDenied, "org.apache.hadoop.security.AccessControlException"},
    {Code::kUnauthenticated, "org.apache.hadoop.security.AccessControlException"},
    {Code::kBusy, "org.apache.hadoop.hdfs.protocol.RecoveryInProgressException", "lease recovery is in progress"},
    {Code::kBusy, "org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException"},
    {Code::kLeaseExpired, "org.apache.hadoop.hdfs.server.namenode.LeaseExpiredException"},
    {Code::kSafeMode, "org.apache.hadoop.hdfs.server.namenode.SafeModeException"},
    {Code::kQuotaExceeded, "org.apache.hadoop.hdfs.protocol.NSQuotaExceededException", "The NameSpace quota"},
    {Code::kQuotaExceeded, "org.apache.hadoop.hdfs.protocol.DSQuotaExceededException"},
    {Code::kInvalidArgument, "org.apache.hadoop.HadoopIllegalArgumentException"},
    {Code::kUnsupported, "java.lang.UnsupportedOperationException"},
});

}  // namespace

std::string_view JavaClassOf(const Error& error) {
  const auto* found = std::ranges::find_if(kJavaClasses, [&](const JavaClass& known) {
    return known.code == error.code && error.message.contains(known.words);
  });
  return found == kJavaClasses.end() ? "java.io.IOException" : found->name;
}

Code CodeOfJavaClass(std::string_view name) {
  const auto* found = std::ranges::find(kJavaClasses, name, &JavaClass::name);
  return found == kJavaClasses.end() ? Code::kIoError : found->code;
}

}  // namespace skep::hadoop

#include "gateway/webhdfs/operation.h"

#include <charconv>

namespace skep::gateway::webhdfs {
namespace {

constexpr uint32_t kHadoopModeBits = 01777;

}  // namespace

Result<std::optional<uint32_t>> Call::Permission() const {
  const std::optional<std::string> text = request.Find("permission");
  if (!text) return std::nullopt;
  uint32_t mode = 0;
  const char* end = text->data() + text->size();
  const auto parsed = std::from_chars(text->data(), end, mode, 8);
  if (parsed.ec == std::errc() && parsed.ptr == end && mode <= kHadoopModeBits) return mode;
  return Fail(Code::kInvalidArgument, "Invalid value for parameter \"permission\": \"{}\" is not octal, from 0 to 1777",
              *text);
}

Result<Path> Call::PathParameter(const std::string& name) const {
  return request.Text(name).and_then([&](const std::string& text) { return WithContext(Path::Parse(text), name); });
}

Result<pb::FileStatus> StatPath(const Call& call) {
  Result<pb::FileStatus> status = call.files->Stat(call.path);
  if (HasCode(status, Code::kNotADirectory)) return Fail(Code::kNotFound, "File does not exist: {}", call.path);
  return status;
}

std::string OctalMode(uint32_t mode) { return Format("{:o}", mode & kHadoopModeBits); }

}  // namespace skep::gateway::webhdfs

#include "gateway/sql/captured_command.h"

#include <fcntl.h>

#include <future>

#include "common/files.h"
#include "common/process.h"
#include "common/text.h"

namespace skep::gateway {
namespace {

constexpr size_t kMaxLineBytes = 16 << 20;
constexpr size_t kMaxComplaintBytes = 16 << 10;

Result<void> ForwardLines(Fd input, const LineSink& sink) {
  std::vector<char> buffer(64 << 10);
  std::vector<std::string> lines(1);  // The last is still open.
  while (true) {
    TRY_ASSIGN(const size_t size, ReadSome(input.get(), buffer));
    if (size == 0) return sink(std::span(lines).first(lines.front().empty() ? 0 : 1));
    const std::vector<std::string_view> pieces = Split({buffer.data(), size}, '\n');
    lines.front() += pieces.front();
    if (lines.front().size() > kMaxLineBytes) {
      return Fail(Code::kLimitExceeded, "a line of output is over the limit of {} MiB", kMaxLineBytes >> 20);
    }
    lines.insert(lines.end(), pieces.begin() + 1, pieces.end());
    TRY(sink(std::span(lines).first(lines.size() - 1)));
    lines.erase(lines.begin(), lines.end() - 1);
  }
}

std::string CollectComplaints(Fd input) {
  std::string complaints;
  (void)ForwardLines(std::move(input), [&](std::span<const std::string> lines) {
    for (const std::string& line : lines) {
      if (complaints.size() < kMaxComplaintBytes) complaints += '\n' + line.substr(0, kMaxComplaintBytes);
    }
    return Result<void>();
  });
  return complaints;
}

}  // namespace

Result<void> RunCaptured(const std::function<Result<void>(CommandEnvironment)>& command, const LineSink& sink) {
  TRY_ASSIGN(const Fd input, OpenFile("/dev/null", O_RDONLY));
  TRY_ASSIGN(Pipe output, MakePipe());
  TRY_ASSIGN(Pipe errors, MakePipe());
  auto forwarded = std::async(std::launch::async, ForwardLines, std::move(output.reader), std::cref(sink));
  auto complaints = std::async(std::launch::async, CollectComplaints, std::move(errors.reader));
  Result<void> outcome = command({.input = input.get(), .output = output.writer.get(), .errors = errors.writer.get()});
  output.writer.Reset();
  errors.writer.Reset();
  TRY(forwarded.get());
  if (!outcome) outcome.error().message += complaints.get();
  return outcome;
}

}  // namespace skep::gateway

#include "fuse/mount_command.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "common/files.h"
#include "common/log.h"
#include "common/process.h"
#include "common/text.h"
#include "fuse/mount_point.h"
#include "fuse/serve.h"

namespace skep {
namespace {

using fuse::MountOptions;

constexpr std::string_view kMountUsage = R"(Usage: skep mount [-f] [--read-only] [--subtree PATH] [--allow-other] DIR

Shows the cluster's files as a folder, and returns once that is usable. `fusermount3 -u DIR` ends it.

  -f               stays in the foreground, and logs to stderr
  -r, --read-only  refuses every change
  --subtree PATH   shows this folder as the root
  --allow-other    lets other users in, each with their own permissions

Example: skep mount --subtree /user/hive/warehouse ~/tables
)";

// Set for the process that stays behind. Its stderr is a pipe to the command, until it sends kReady.
constexpr const char* kBackgroundVariable = "SKEP_MOUNT_IN_BACKGROUND";
constexpr char kReady = '\0';

// A user who does not own the cluster's home gets a log with -f.
void LeaveForBackground(const Config& config) {
  Result<Fd> log = OpenFile(config.home() / "logs" / "mount.log", O_WRONLY | O_CREAT | O_APPEND);
  (void)WriteAll(STDERR_FILENO, {&kReady, 1});
  ::dup2(log ? log->get() : STDOUT_FILENO, STDERR_FILENO);
}

// A process with threads cannot fork, so the command starts itself anew.
Result<void> StartInBackground(const MountOptions& options, const Config& config) {
  std::vector<std::string> command = {ProgramFolder() / "skep", "mount",       "-f", "--subtree",
                                      options.subtree.str(),    options.folder};
  if (options.read_only) command.emplace_back("--read-only");
  if (options.allow_other) command.emplace_back("--allow-other");
  TRY_ASSIGN(const Fd nothing, OpenFile("/dev/null", O_RDWR));
  TRY_ASSIGN(Pipe report, MakePipe());
  TRY_ASSIGN(const pid_t child,
             Spawn({.arguments = std::move(command),
                    .environment = {Format("{}=1", kBackgroundVariable),
                                    "SKEP_HOME=" + std::filesystem::absolute(config.home()).native()},
                    .descriptors = {nothing.get(), nothing.get(), report.writer.get()},
                    .folder = "/",
                    .detached = true}));
  report.writer.Reset();
  TRY_ASSIGN(std::string said, ReadToEnd(report.reader.get()));
  if (said.contains(kReady)) return {};
  TRY_ASSIGN(const int code, WaitForExit(child));
  if (constexpr std::string_view kPrefix = "skep: "; said.starts_with(kPrefix)) said.erase(0, kPrefix.size());
  return Fail(Code::kIoError, "{}",
              said.empty() ? Format("the mount exited with code {}", code) : std::string(Trim(said)));
}

}  // namespace

Result<void> RunMountCommand(std::span<const std::string> arguments, const Config& config,
                             const std::function<Result<std::shared_ptr<FileSystem>>()>& connect) {
  if (std::ranges::contains(arguments, "--help")) return WriteAll(STDOUT_FILENO, kMountUsage);
  TRY_ASSIGN(MountOptions options, MountOptions::Parse(arguments, config.Section("mount")));
  TRY_ASSIGN(options.folder, fuse::PrepareMountPoint(options.folder));
  if (const auto home = std::filesystem::weakly_canonical(config.home());
      std::ranges::mismatch(options.folder, home).in1 == options.folder.end()) {
    return Fail(Code::kInvalidArgument, "a mount on {} would hide the cluster's own home, {}", options.folder.native(),
                home.native());
  }
  TRY_ASSIGN(std::shared_ptr<FileSystem> fs, connect());
  if (!options.foreground) return StartInBackground(options, config);

  TRY_ASSIGN(const auto volume, fuse::Volume::Open(std::move(fs), options, fuse::HolderOf(options.folder)));
  const bool in_background = std::getenv(kBackgroundVariable) != nullptr;
  return fuse::Serve(*volume, [&] {
    if (in_background) LeaveForBackground(config);
    LogInfo("mounted {} on {}", options.subtree, options.folder.native());
  });
}

}  // namespace skep

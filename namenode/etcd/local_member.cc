#include "namenode/etcd/local_member.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/text.h"

namespace skep::etcd {
namespace {

// A sole member needs no time to hear from others, and etcd keeps `snapshot-count` entries in memory.
constexpr std::string_view kLocalSettings = R"(# Written anew at each start.
name: local
data-dir: db
listen-client-urls: unix://client:0
advertise-client-urls: unix://client:0
listen-peer-urls: unix://peer:0
initial-advertise-peer-urls: unix://peer:0
initial-cluster: local=unix://peer:0
enable-grpc-gateway: false
heartbeat-interval: 50
election-timeout: 250
snapshot-count: 10000
logger: zap
log-level: warn
log-outputs: [stderr]
)";

std::filesystem::path LocalFolder(const Config& config) { return config.home() / "data" / "etcd"; }

}  // namespace

std::vector<std::string> FindLocalMember(const Config& config) {
  if (::access(LocalFolder(config).c_str(), F_OK) != 0) return {};
  return {"unix:" + (LocalFolder(config) / kLocalSocket).native()};
}

Result<std::filesystem::path> FindProgram() {
  std::vector<std::filesystem::path> folders = {ProgramFolder().parent_path() / "libexec"};
  if (const char* path = std::getenv("PATH")) folders.append_range(Split(path, ':'));
  for (const std::filesystem::path& folder : folders) {
    if (folder.is_absolute() && ::access((folder / "etcd").c_str(), X_OK) == 0) return folder / "etcd";
  }
  return Fail(Code::kNotFound, "etcd is neither in {} nor on PATH", folders.front().native());
}

Result<std::filesystem::path> ConfigureLocalMember(const Config& config) {
  const std::filesystem::path folder = LocalFolder(config);
  TRY(MakeFolders(folder));
  if (::chmod(folder.c_str(), 0700) != 0) return FailErrno("close {} to other users", folder.native());
  // An etcd that was killed leaves its sockets, and the next would refuse to listen there.
  for (const char* socket : {"client:0", "peer:0"}) ::unlink((folder / socket).c_str());
  TRY(ReplaceFile(folder / "etcd.yaml", kLocalSettings));
  return folder / "etcd.yaml";
}

}  // namespace skep::etcd

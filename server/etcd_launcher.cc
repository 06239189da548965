#include "server/etcd_launcher.h"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "common/service.h"
#include "namenode/etcd/local_member.h"

namespace skep {
namespace {

// etcd knows nothing of an owner, so a child watches for it.
Result<void> KillWhenReadable(const Fd& owner, Fd& report) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) return FailErrno("watch the owner of etcd");
  if (child > 0) return {};
  report.Reset();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  pollfd ending{.fd = owner.get(), .events = POLLIN};
  if (::getppid() == parent && TEMP_FAILURE_RETRY(::poll(&ending, 1, -1)) > 0) ::kill(parent, SIGKILL);
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace

Result<void> BecomeEtcd(const Config& config, RunRecord& record, const Fd& owner, Fd& report) {
  TRY_ASSIGN(const std::filesystem::path program, etcd::FindProgram());
  TRY_ASSIGN(const std::filesystem::path settings, etcd::ConfigureLocalMember(config));
  if (::chdir(settings.parent_path().c_str()) != 0) return FailErrno("{}", settings.parent_path().native());
  TRY(record.Publish(Format("unix:{}", etcd::kLocalSocket), settings.parent_path()));
  TRY(record.KeepAcrossExec());
  if (owner) TRY(KillWhenReadable(owner, report));
  // The namenodes wait for it to serve.
  if (report) (void)WriteAll(report.get(), kReadyReport);
  report.Reset();
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  // etcd 3.4 calls every processor but x86-64 and POWER unsupported, unless it is told which it runs on.
  ::setenv("ETCD_UNSUPPORTED_ARCH", "arm64", 0);
  ::execl(program.c_str(), program.c_str(), "--config-file", settings.c_str(), nullptr);
  return FailErrno("run {}", program.native());
}

}  // namespace skep

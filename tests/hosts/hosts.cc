#include "tests/hosts/hosts.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <iostream>

#include "common/files.h"
#include "common/process.h"
#include "common/text.h"

namespace skep::test {
namespace {

constexpr size_t kLogTailBytes = 3000;

// Of a range that is kept for documentation.
std::string NthAddress(size_t index) { return Format("192.0.2.{}", index + 1); }

Result<std::string> OutputOf(const CommandResult& result, std::string_view what) {
  if (result.exit_code == 0) return result.out;
  return Fail(Code::kInternal, "{} ended with code {}: {}{}", what, result.exit_code, result.out, result.err);
}

}  // namespace

bool Hosts::CanBeMade() {
  return RunCommand(
             {"unshare", "--net", "--mount", "--pid", "--fork", "ip", "link", "add", "name", "probe", "type", "bridge"})
             .exit_code == 0;
}

Result<Hosts::Machine> Hosts::Boot(std::vector<std::string> namespaces, const std::string& script) {
  TRY_ASSIGN(Pipe lifeline, MakePipe());
  TRY_ASSIGN(Pipe ready, MakePipe());
  std::vector<std::string> command = {"unshare"};
  command.append_range(std::move(namespaces));
  // While the shell waits for cat, it also reaps the orphans of its namespace.
  command.insert(command.end(), {"bash", "-ec", script + "\necho; cat >/dev/null; true"});
  TRY_ASSIGN(const pid_t pid,
             Spawn({.arguments = command, .descriptors = {lifeline.reader.get(), ready.writer.get(), STDERR_FILENO}}));
  ready.writer.Reset();
  if (char line = 0; ReadSome(ready.reader.get(), {&line, 1}) != 1U) return Fail(Code::kInternal, "failed: {}", script);
  return Machine{pid, std::move(lifeline.writer)};
}

Result<std::unique_ptr<Hosts>> Hosts::Create(const std::vector<std::string>& names) {
  auto hosts = std::make_unique<Hosts>();
  TRY_ASSIGN(hosts->switch_, Boot({"--net"}, "ip link add name switch up type bridge"));
  std::string hosts_file = "127.0.0.1 localhost\n";
  for (size_t i = 0; i < names.size(); ++i) hosts_file += Format("{} {}\n", NthAddress(i), names[i]);
  for (const std::string& name : names) TRY(hosts->Add(name, hosts_file));
  return hosts;
}

Result<void> Hosts::Add(const std::string& name, const std::string& hosts_file) {
  TRY(MakeFolders(HomeOf(name)));
  scratch_.Write(name + "/hosts", hosts_file);
  TRY_ASSIGN(Machine host, Boot({"--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"},
                                Format("bash '{}' '{}' '{}'", SourcePath("tests/hosts/boot.sh").native(),
                                       (scratch_.path() / name).native(), SkepProgram().native())));
  host.address = NthAddress(hosts_.size());
  host.port = Format("port{}", hosts_.size());
  const Machine& added = hosts_[name] = std::move(host);
  TRY(OnSwitch(
      Format("ip link add name {} up master switch type veth peer name eth0 netns {}", added.port, added.pid)));
  TRY(Output(name, Format("ip link set lo up; ip address add {}/24 dev eth0; ip link set eth0 up", added.address)));
  return {};
}

Hosts::~Hosts() {
  for (auto& [name, host] : hosts_) {
    host.lifeline.Reset();
    std::ignore = WaitForExit(host.pid);
    if (testing::Test::HasFailure()) std::cerr << Log(name, kLogTailBytes);
  }
  switch_.lifeline.Reset();
  if (switch_.pid != 0) std::ignore = WaitForExit(switch_.pid);
}

std::vector<std::string> Hosts::names() const { return std::views::keys(hosts_) | std::ranges::to<std::vector>(); }

std::string Hosts::Log(const std::string& host, size_t tail_bytes) const {
  const std::filesystem::path folder = scratch_.path() / host / "services";
  std::string all;
  for (const std::string& file : ListFolder(folder).value_or(std::vector<std::string>())) {
    if (!file.ends_with(".log")) continue;
    const std::string text = ReadFile(folder / file).value_or("");
    all += Format("--- {} on {}\n{}", file, host, text.substr(text.size() - std::min(text.size(), tail_bytes)));
  }
  return all;
}

CommandResult Hosts::Run(const std::string& host, const std::string& script) const {
  const pid_t pid = hosts_.at(host).pid;
  return RunCommand(
      {"nsenter", Format("--target={}", pid), "--net", "--mount", "--uts",
       Format("--pid=/proc/{}/ns/pid_for_children", pid), "env", "-u", "SKEP_HOME", "-u", "SKEP_STOP_WITH_PID", "bash",
       "-c", "cd; for f in /etc/profile.d/skep*.sh; do [[ -e $f ]] && . $f; done; set -eo pipefail\n" + script},
      {.environment = {"HOME=" + HomeOf(host).native(),
                       Format("PATH={}:/usr/local/bin:{}:/usr/sbin", SourcePath("tests/hosts/bin").native(),
                              std::getenv("PATH"))}});
}

Result<std::string> Hosts::Output(const std::string& host, const std::string& script) const {
  return OutputOf(Run(host, script), Format("on {}, {}", host, script));
}

void Hosts::Inside(const std::string& host, const std::function<void()>& work) const {
  std::thread([&] {
    const Fd network = OpenFile(Format("/proc/{}/ns/net", hosts_.at(host).pid), O_RDONLY).value();
    const Fd files = OpenFile(Format("/proc/{}/ns/mnt", hosts_.at(host).pid), O_RDONLY).value();
    CHECK(::unshare(CLONE_FS) == 0 && ::setns(network.get(), 0) == 0 && ::setns(files.get(), 0) == 0);
    work();
  }).join();
}

Result<void> Hosts::OnSwitch(const std::string& script) const {
  TRY(OutputOf(RunCommand({"nsenter", Format("--target={}", switch_.pid), "--net", "sh", "-c", script}), script));
  return {};
}

// The host's cable stays in, so it gets no hint.
Result<void> Hosts::CutOff(const std::string& host) const {
  return OnSwitch(Format("ip link set {} nomaster", hosts_.at(host).port));
}

Result<void> Hosts::Reconnect(const std::string& host) const {
  return OnSwitch(Format("ip link set {} master switch", hosts_.at(host).port));
}

}  // namespace skep::test

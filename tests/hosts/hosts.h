#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/fd.h"
#include "common/result.h"
#include "tests/harness/command.h"
#include "tests/harness/paths.h"

namespace skep::test {

// Machines on a network of their own, made of namespaces. Each has its own processes, address and name, and its own
// /etc, /opt, /usr/local, /var/lib and home folder. Their programs end when this is destroyed or the test dies.
// There, `systemctl` and `scp` are the stand-ins of tests/hosts/bin.
class Hosts {
 public:
  // Needs root, and iproute2.
  static bool CanBeMade();
  static Result<std::unique_ptr<Hosts>> Create(const std::vector<std::string>& names);
  // If the test has failed, prints the ends of the services' logs.
  ~Hosts();

  std::vector<std::string> names() const;
  std::string AddressOf(const std::string& host) const { return hosts_.at(host).address; }
  // Root's home on that host. The test reaches it under the same path.
  std::filesystem::path HomeOf(const std::string& host) const { return scratch_.path() / host / "home"; }
  // What each of the host's services has logged.
  std::string Log(const std::string& host, size_t tail_bytes = SIZE_MAX) const;

  // Runs a script as root, in a new shell that has read /etc/profile.d, until its first failure. Thread-safe.
  CommandResult Run(const std::string& host, const std::string& script) const;
  // What it prints, or its stderr as the error.
  Result<std::string> Output(const std::string& host, const std::string& script) const;
  // Calls `work` on a thread that, with those it starts, has the host's network and files.
  void Inside(const std::string& host, const std::function<void()>& work) const;

  // All packets to and from the host vanish.
  Result<void> CutOff(const std::string& host) const;
  Result<void> Reconnect(const std::string& host) const;

 private:
  struct Machine {
    pid_t pid = 0;  // Of a process in its namespaces.
    Fd lifeline;    // It ends when this closes.
    std::string address;
    std::string port;  // Its cable's end in the switch.
  };

  static Result<Machine> Boot(std::vector<std::string> namespaces, const std::string& script);
  Result<void> Add(const std::string& name, const std::string& hosts_file);
  Result<void> OnSwitch(const std::string& script) const;

  const TempDir scratch_;
  Machine switch_;
  std::map<std::string, Machine> hosts_;
};

}  // namespace skep::test

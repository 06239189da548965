#include "tests/hosts/guide.h"

#include "common/files.h"
#include "common/text.h"

namespace skep::test {
namespace {

// The layout of tools/package.sh, with links to the programs that are under test.
Result<void> PlacePackage(const Hosts& hosts, const std::string& host) {
  TRY(hosts.Output(host, Format(R"sh(mkdir -p skep-0/bin skep-0/libexec; ln -s '{0}' '{0}d' skep-0/bin
                                     ln -s "$(command -v etcd)" "$(command -v etcdctl)" skep-0/libexec
                                     cp -r '{1}'/* skep-0; tar -czf skep-0-linux.tar.gz skep-0; rm -r skep-0)sh",
                                SkepProgram().native(), SourcePath("packaging").native())));
  return {};
}

}  // namespace

Result<std::string> FollowGuide(const Hosts& hosts, std::string_view heading) {
  constexpr std::string_view kBlockStart = "```sh\n# On ";
  TRY_ASSIGN(const std::string guide, ReadFile(SourcePath("docs/deployment.md")));
  const size_t start = guide.find(Format("\n## {}\n", heading));
  if (start == std::string::npos) return Fail(Code::kNotFound, "the guide has no heading {}", heading);
  std::string_view rest = std::string_view(guide).substr(start, guide.find("\n## ", start + 1) - start);
  if (!rest.contains(kBlockStart)) return Fail(Code::kNotFound, "the guide has no commands under {}", heading);
  std::string printed;
  while (rest.contains(kBlockStart)) {
    rest.remove_prefix(rest.find(kBlockStart) + kBlockStart.size());
    const std::string script(rest.substr(rest.find('\n'), rest.find("```") - rest.find('\n')));
    for (const std::string_view host : Split(rest.substr(0, rest.find(':')), ',')) {
      TRY_ASSIGN(const std::string output, hosts.Output(std::string(Trim(host)), script));
      printed += output;
    }
  }
  return printed;
}

Result<std::unique_ptr<Hosts>> DeployByGuide(std::string_view settings) {
  TRY_ASSIGN(auto hosts, Hosts::Create({"admin", "nn1", "nn2", "dn1", "dn2", "dn3", "laptop"}));
  for (const std::string& host : hosts->names()) TRY(PlacePackage(*hosts, host));
  TRY(FollowGuide(*hosts, "Install the package"));
  TRY(FollowGuide(*hosts, "Write each host's files"));
  for (const char* host : {"nn1", "nn2", "dn1", "dn2", "dn3"}) {
    TRY(hosts->Output(host, Format("cat >>/var/lib/skep/skep.toml <<'END'\n{}\nEND", settings)));
  }
  TRY(FollowGuide(*hosts, "Start the servers"));
  TRY(FollowGuide(*hosts, "Admit a user"));
  return hosts;
}

}  // namespace skep::test

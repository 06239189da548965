// Follows docs/deployment.md word for word.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/result.h"
#include "tests/hosts/hosts.h"

namespace skep::test {

// Runs the commands under a heading, each block on the hosts that its first line names. Returns what they print.
Result<std::string> FollowGuide(const Hosts& hosts, std::string_view heading);

// The guide's cluster: namenodes on nn1 and nn2; etcd on those and dn1; a datanode and a worker on each of dn1 to dn3;
// a gateway on nn1. On each of them, root's `skep` is the superuser's. On laptop, it is ada's, by her token.
// `settings` is added to each host's skep.toml, and may name sections such as [datanode-1].
Result<std::unique_ptr<Hosts>> DeployByGuide(std::string_view settings = {});

}  // namespace skep::test

// How a process finds the namenodes and proves who runs it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "common/config.h"
#include "common/fd.h"
#include "common/identity.h"
#include "common/rpc/channel.h"
#include "common/threads.h"

namespace skep {

struct LoginResult {
  rpc::Endpoint namenode;
  Identity identity;
};

// Uses the token in $SKEP_TOKEN_FILE or the home's `token` file if there is one, and otherwise the kernel's word.
// kUnavailable if that needs a namenode on this machine, and none runs.
// Only a superuser may name a `proxy_user` other than themselves.
Result<LoginResult> Login(const Config& config, std::string_view proxy_user = {});

// For a client's channel to the namenode: logs in for each connection, and names the namenodes in turn.
rpc::Resolver NamenodeResolver(Config config, std::string proxy_user = {});
// For a server's, acting as `identity`.
rpc::Resolver NamenodeResolver(Config config, Secret secret, Identity identity);

// The namenode's side: trades the kernel's word on the peer for a token. Start it once the namenode serves.
class LoginServer {
 public:
  static Result<std::unique_ptr<LoginServer>> Start(const Config& config, Secret secret, std::string namenode_address,
                                                    std::string_view name = "namenode");
  LoginServer(Fd listener, Secret secret, std::string namenode_address);
  ~LoginServer();

 private:
  Result<void> Serve(int connection) const;

  const Fd listener_;
  const Secret secret_;
  const std::string namenode_address_;
  ThreadPool pool_;
  std::jthread acceptor_;
};

}  // namespace skep

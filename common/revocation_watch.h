#pragma once

#include "common/config.h"
#include "common/identity.h"
#include "common/rpc/channel.h"
#include "common/threads.h"

namespace skep {

// Keeps the secret's list of revoked tokens up to date. Without one, a server accepts no user's token.
class RevocationWatch {
 public:
  RevocationWatch(const Config& config, Secret secret);
  ~RevocationWatch();

 private:
  void Refresh();

  const Secret secret_;
  rpc::Channel namenode_;
  uint64_t version_ = 0;
  PeriodicTask task_;
};

}  // namespace skep

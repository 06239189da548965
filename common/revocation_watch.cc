#include "common/revocation_watch.h"

#include "common/login.h"
#include "common/revocations.h"
#include "common/token_methods.h"

namespace skep {

RevocationWatch::RevocationWatch(const Config& config, Secret secret)
    : secret_(std::move(secret)),
      namenode_(NamenodeResolver(config, secret_, Identity::Service()), {.timeout = std::chrono::seconds(5)}),
      task_(std::chrono::seconds(1), [this] { Refresh(); }) {
  task_.Wake();
}

RevocationWatch::~RevocationWatch() { namenode_.Close(); }

void RevocationWatch::Refresh() {
  pb::RevokedTokens known;
  known.set_version(version_);
  const Result<pb::RevokedTokens> revoked = namenode_.Call(nn::kGetRevokedTokens, known);
  // The server's heartbeats report a namenode that is away.
  if (!revoked) return;
  version_ = revoked->version();
  secret_.revocations().Add(revoked->ids());
  secret_.revocations().MarkCurrent();
}

}  // namespace skep

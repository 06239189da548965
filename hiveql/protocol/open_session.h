#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "client/file_system.h"
#include "common/result.h"
#include "common/rpc/channel.h"
#include "hiveql/protocol/session.pb.h"

namespace skep::hiveql {

// For a call on the channel that fails.
inline constexpr std::string_view kWorkerLost = "the worker was lost; a change was made either whole or not at all";

struct OpenedSession {
  std::unique_ptr<rpc::Channel> channel;  // The session ends with it.
  std::string prompt;
};

// On any worker that answers.
Result<OpenedSession> OpenSession(FileSystem& fs, const Credentials& credentials,
                                  const pb::OpenSessionRequest& request);

}  // namespace skep::hiveql

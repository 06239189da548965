#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>

#include "common/rpc/server.h"
#include "hiveql/protocol/methods.h"
#include "hiveql/session/language.h"
#include "mrexec/worker.h"

namespace skep::hiveql {

// Holds a session for each shell's connection, and ends it, with its running statement, when the connection ends.
class SessionService {
 public:
  static constexpr size_t kMaxSessions = 512;

  // Registers its calls on `server`, which must be stopped before this or `worker` is destroyed.
  SessionService(rpc::Server& server, mrexec::Worker& worker, Languages languages);
  ~SessionService();

  // Takes no new session, and sends away those that can move. Returns when the rest have ended, or after `limit`.
  void Drain(std::chrono::milliseconds limit);

 private:
  struct Slot;

  Result<pb::OpenSessionReply> Open(const rpc::CallContext& context, const pb::OpenSessionRequest& request);
  void Run(const rpc::CallContext& context, std::string_view request_bytes, rpc::RawResponder respond);
  Result<std::shared_ptr<Slot>> Find(const rpc::Peer& peer);
  void Close(const rpc::Peer& peer);

  mrexec::Worker& worker_;
  const Languages languages_;
  std::atomic<bool> draining_ = false;
  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Slot>> slots_;  // By connection; guarded by mutex_.
};

}  // namespace skep::hiveql

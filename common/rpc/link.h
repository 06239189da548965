// What the channel and the server share: frames on a socket.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/fd.h"
#include "common/result.h"
#include "common/rpc/rpc.pb.h"
#include "common/tls.h"

namespace skep::rpc {

inline constexpr uint32_t kProtocolVersion = 1;
inline constexpr size_t kClientIdBytes = 16;

// On the wire: the sizes of the header and of the body, four little-endian bytes each, then the two.
struct Frame {
  pb::RpcHeader header;
  std::string body;
};

// Any thread may send, and never waits for the peer. One thread at a time receives, and while it waits it also sends
// whatever did not fit into the socket.
class Link {
 public:
  using Clock = std::chrono::steady_clock;

  static Result<std::unique_ptr<Link>> Open(Fd socket);
  // Before any frame is sent or received. Null leaves the link plain.
  void Secure(std::unique_ptr<TlsSession> tls);
  const TlsSession* tls() const { return tls_.get(); }

  void Queue(Frame frame);
  // Starts to send what is queued. A failure shows when receiving.
  void Flush();
  size_t unsent_bytes() const { return unsent_bytes_; }

  // Waits for some bytes, and returns the frames that they complete. Fails once the link has ended.
  Result<std::vector<Frame>> Receive(Clock::time_point deadline);
  // For the receiver, in place of Receive: goes on sending for a while, but takes in nothing.
  Result<void> Pause(Clock::time_point deadline);
  // For the receiver too.
  uint64_t received_bytes() const { return received_bytes_; }
  // What has arrived of a frame that is not yet whole.
  size_t partial_bytes() const { return partial_bytes_; }

  int fd() const { return socket_.get(); }
  bool HasEnded() const;
  void End();

 private:
  Link(Fd socket, Fd alarm);

  // Returns whether one of `events`, or the end, has come.
  bool Await(int events, Clock::time_point deadline);
  // Makes the piece what goes on the wire.
  void Seal(std::string& piece);
  Result<size_t> Read(std::span<char> space);
  Result<void> CutFrames(std::vector<Frame>& frames);

  const Fd socket_;
  const Fd alarm_;  // Tells the receiver that the socket has filled up.
  std::unique_ptr<TlsSession> tls_;

  std::mutex mutex_;
  std::deque<std::string> outbox_;    // Guarded by mutex_, as are the next two.
  std::optional<size_t> front_sent_;  // Set once the first piece is as it goes on the wire.
  bool flushing_ = false;
  std::atomic<bool> stalled_ = false;
  std::atomic<size_t> unsent_bytes_ = 0;

  uint64_t received_bytes_ = 0;  // This and the rest belong to the receiver.
  const std::unique_ptr<char[]> inbox_;
  size_t inbox_bytes_ = 0;
  std::optional<Frame> partial_;  // Its body is read in place.
  std::atomic<size_t> partial_bytes_ = 0;
};

}  // namespace skep::rpc

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "common/hadoop/client_protocol.pb.h"
#include "common/result.h"
#include "common/transfer/connection.h"

namespace skep::hdfs {

// One replica on another cluster's datanode, from some offset to its end. Every byte is checked against the checksum
// that was stored with it. Use from one thread at a time, and not after a failure.
class BlockStream {
 public:
  static Result<std::unique_ptr<BlockStream>> Open(const std::string& address, const hadoop::LocatedBlock& block,
                                                   uint64_t offset);
  BlockStream(Fd socket, uint64_t offset);

  // Returns at least one byte. `buffer` must not be empty, nor reach past the block's end.
  Result<size_t> Read(std::span<char> buffer);

 private:
  Result<void> ReceivePacket();

  transfer::Connection connection_;
  pb::ChecksumKind checksum_;
  uint64_t offset_;
  std::string packet_;
  std::string_view unread_;  // Of packet_.
};

}  // namespace skep::hdfs

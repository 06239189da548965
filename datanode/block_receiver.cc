#include "datanode/block_receiver.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>

#include "common/fault.h"
#include "common/socket.h"
#include "common/transfer/checksum.h"
#include "common/transfer/pipeline.h"
#include "datanode/replica_writer.h"
#include "datanode/traffic.h"

namespace skep::datanode {
namespace {

using Clock = std::chrono::steady_clock;

// What Hadoop's datanodes put in the acknowledgement of a failure.
constexpr int64_t kUnknownSequence = -2;

// Clients send far smaller packets unless they are told otherwise. Only so many may cost this much memory at once.
constexpr size_t kLargePacketBytes = 1 << 20;
constexpr long kMaxLargePacketWriters = 64;

// Null if all places are taken.
std::shared_ptr<void> PlaceForLargePackets() {
  static const auto kPlaces = std::make_shared<char>();
  std::shared_ptr<void> place = kPlaces;
  return place.use_count() <= kMaxLargePacketWriters + 1 ? place : nullptr;
}

// One thread serves both directions, so a small block costs no hand-over between threads.
class BlockReceiver {
 public:
  BlockReceiver(DatanodePool& pool, transfer::Connection& upstream, const pb::WriteBlockOp& op)
      : pool_(pool), upstream_(upstream), op_(op) {}

  Result<void> Run(ReplicaStore& store);
  void QueueFailure(const Error& error);

 private:
  struct Stored {
    int64_t sequence = 0;
    uint64_t end = 0;
  };

  Result<void> OfMirror(Result<void> outcome);
  Result<void> Step();
  Result<void> TakePacket();
  Result<void> TakeAnswer();
  void QueueReady();
  void QueueAck(const Stored& packet);
  bool AwaitsMirror() const { return mirror_ && (!mirror_->ready() || !unacknowledged_.empty()); }

  DatanodePool& pool_;
  transfer::Connection& upstream_;
  const pb::WriteBlockOp& op_;
  std::optional<transfer::Pipeline> mirror_;
  std::unique_ptr<ReplicaWriter> writer_;  // Destroyed before the mirror, whose socket its claim refers to.
  std::unique_ptr<char[]> buffer_;
  size_t buffer_bytes_ = 0;
  std::shared_ptr<void> large_packet_place_;
  std::deque<Stored> unacknowledged_;
  Clock::time_point waiting_since_ = Clock::now();
  bool answered_ = false;
  bool took_last_ = false;
  bool mirror_failed_ = false;
};

Result<void> BlockReceiver::OfMirror(Result<void> outcome) {
  mirror_failed_ = !outcome;
  return outcome;
}

Result<void> BlockReceiver::Run(ReplicaStore& store) {
  if (op_.checksum().type() != transfer::kCrc32cType) return Fail(Code::kUnsupported, "only CRC32C is supported");
  if (!op_.targets().empty()) TRY(OfMirror(mirror_.emplace(pool_, op_).Connect()));
  const auto interrupt = [up = upstream_.fd(), down = mirror_ ? mirror_->connection().fd() : -1] {
    Shutdown(up);
    if (down >= 0) Shutdown(down);
  };
  TRY_ASSIGN(writer_, ReplicaWriter::Begin(store, op_, interrupt));
  if (op_.stage() == pb::WriteBlockOp::RESEAL) {
    TRY(writer_->Write({.offset = op_.acknowledged(), .last = true}));
    took_last_ = true;
  }
  if (!mirror_) QueueReady();

  while (!took_last_ || AwaitsMirror()) TRY(Step());
  // The claim goes first: once the sender has the last acknowledgement, the connections serve other blocks.
  writer_.reset();
  if (mirror_) mirror_->Finish();
  return upstream_.Send();
}

Result<void> BlockReceiver::Step() {
  if (AwaitsMirror() && mirror_->connection().HasBuffered()) return TakeAnswer();
  if (!took_last_ && upstream_.HasBuffered() && unacknowledged_.size() < transfer::kPacketsInFlight)
    return TakePacket();
  if (mirror_) TRY(OfMirror(mirror_->Flush()));
  // Holding back the answer to a one-packet block lets it leave together with the acknowledgement.
  if (took_last_) return TakeAnswer();
  TRY(upstream_.Send());

  // A client may pause for as long as it holds its lease. A datanode that sends a copy has no reason to.
  int64_t wait_ms = op_.stage() == pb::WriteBlockOp::COPY ? pool_.options().timeout.count() : -1;
  const bool awaits_mirror = AwaitsMirror();
  if (awaits_mirror) {
    const auto left = waiting_since_ + mirror_->timeout() - Clock::now();
    wait_ms = std::max<int64_t>(0, std::chrono::ceil<std::chrono::milliseconds>(left).count());
  }
  std::array<pollfd, 2> watched{{{.fd = upstream_.fd(), .events = POLLIN},
                                 {.fd = awaits_mirror ? mirror_->connection().fd() : -1, .events = POLLIN}}};
  if (::poll(watched.data(), watched.size(), upstream_.HasBuffered() ? 0 : static_cast<int>(wait_ms)) < 0) {
    return errno == EINTR ? Result<void>() : FailErrno("wait for a packet");
  }
  if (watched[1].revents != 0) return TakeAnswer();
  const bool has_packet = watched[0].revents != 0 || upstream_.HasBuffered();
  if (awaits_mirror && (wait_ms == 0 || !has_packet)) return OfMirror(mirror_->GiveUp());
  if (!has_packet) return Fail(Code::kTimedOut, "the sender has stalled");
  return TakePacket();
}

Result<void> BlockReceiver::TakePacket() {
  const uint32_t chunk_bytes = op_.checksum().chunk_bytes();
  TRY_ASSIGN(const transfer::PacketHead head, transfer::ReceivePacketHead(upstream_, chunk_bytes));
  const size_t size = head.sums_bytes + head.data_bytes;
  if (size > kLargePacketBytes && !large_packet_place_) {
    large_packet_place_ = PlaceForLargePackets();
    if (!large_packet_place_) return Fail(Code::kLimitExceeded, "too many writers are sending packets over 1 MiB");
  }
  if (size > buffer_bytes_) {
    buffer_ = std::make_unique_for_overwrite<char[]>(size);
    buffer_bytes_ = size;
  }
  TRY(upstream_.Receive({buffer_.get(), size}));
  transfer::Packet packet = head.packet;
  packet.sums = {buffer_.get(), head.sums_bytes};
  packet.data = {buffer_.get() + head.sums_bytes, head.data_bytes};
  TRY(transfer::VerifySums(packet.data, chunk_bytes, buffer_.get(), packet.offset));

  TRY(FaultPoint("datanode.packet"));
  if (mirror_) TRY(OfMirror(mirror_->Send(packet)));
  if (packet.sequence != transfer::kHeartbeatSequence) {
    TRY(writer_->Write(packet));
    traffic.bytes_written += packet.data.size();
    took_last_ = packet.last;
  }
  if (took_last_) TRY(FaultPoint("datanode.sealed"));

  const Stored stored{packet.sequence, packet.end()};
  if (!mirror_) {
    QueueAck(stored);
    return {};
  }
  if (unacknowledged_.empty()) waiting_since_ = Clock::now();
  unacknowledged_.push_back(stored);
  return {};
}

Result<void> BlockReceiver::TakeAnswer() {
  if (mirror_->ready()) {
    TRY(OfMirror(mirror_->AwaitAck(unacknowledged_.front().sequence)));
    QueueAck(unacknowledged_.front());
    unacknowledged_.pop_front();
  } else {
    TRY(OfMirror(mirror_->AwaitReady()));
    QueueReady();
  }
  waiting_since_ = Clock::now();
  return {};
}

void BlockReceiver::QueueReady() {
  pb::TransferReply reply;
  reply.set_status(pb::TRANSFER_OK);
  upstream_.QueueMessage(reply);
  answered_ = true;
}

void BlockReceiver::QueueAck(const Stored& packet) {
  writer_->Acknowledge(packet.end);
  pb::PacketAck ack;
  ack.set_sequence(packet.sequence);
  for (int i = 0; i <= op_.targets_size(); ++i) ack.add_statuses(pb::TRANSFER_OK);
  upstream_.QueueMessage(ack);
}

void BlockReceiver::QueueFailure(const Error& error) {
  if (!answered_) {
    pb::TransferReply reply = transfer::ReplyFor(error);
    if (mirror_failed_) reply.set_bad_target(mirror_->addresses()[mirror_->culprit()]);
    upstream_.QueueMessage(reply);
    return;
  }
  pb::PacketAck ack;
  ack.set_sequence(kUnknownSequence);
  for (size_t i = 0; mirror_failed_ && i <= mirror_->culprit(); ++i) ack.add_statuses(pb::TRANSFER_OK);
  ack.add_statuses(transfer::StatusOf(error));
  ack.set_message(error.message);
  upstream_.QueueMessage(ack);
}

}  // namespace

Result<void> ReceiveBlock(ReplicaStore& store, DatanodePool& pool, transfer::Connection& upstream,
                          const pb::WriteBlockOp& op) {
  BlockReceiver receiver(pool, upstream, op);
  Result<void> outcome = receiver.Run(store);
  if (!outcome) receiver.QueueFailure(outcome.error());
  return outcome;
}

}  // namespace skep::datanode

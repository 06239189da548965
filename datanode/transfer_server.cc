#include "datanode/transfer_server.h"

#include <memory>
#include <utility>

#include "common/dial.h"
#include "common/log.h"
#include "common/rpc/rpc.pb.h"
#include "common/socket.h"
#include "common/transfer/pipeline.h"
#include "datanode/block_checksum.h"
#include "datanode/block_receiver.h"
#include "datanode/block_sender.h"
#include "datanode/traffic.h"

namespace skep::datanode {
namespace {

using transfer::Connection;
using transfer::Op;

constexpr int kMaxPipelineTargets = 512;
constexpr std::chrono::seconds kGreetingTime(10);
constexpr std::chrono::seconds kDrainTime(5);

// The connection stays usable.
Result<void> Decline(Connection& connection, const Error& error) {
  connection.QueueMessage(transfer::ReplyFor(error));
  return connection.Send();
}

// For when more of the request may follow, so that the connection cannot be used again.
Result<void> Refuse(Connection& connection, const Error& error) {
  connection.QueueMessage(transfer::ReplyFor(error));
  connection.Linger();
  return std::unexpected(error);
}

// If it is this server that cannot tell, the connection just ends, and the client tries again.
void TurnAway(Connection& connection, const Error& error) {
  if (error.code != Code::kUnavailable) std::ignore = Refuse(connection, {Code::kPermissionDenied, error.message});
}

}  // namespace

TransferServer::TransferServer(ReplicaStore& store, DatanodePool& pool, Secret secret, Fd tcp, Fd local,
                               Networks trusted)
    : store_(store),
      pool_(pool),
      secret_(std::move(secret)),
      tcp_(std::move(tcp)),
      local_(std::move(local)),
      trusted_(std::move(trusted)) {
  acceptors_.emplace_back([this] { AcceptAll(tcp_.get(), false); });
  if (local_) acceptors_.emplace_back([this] { AcceptAll(local_.get(), true); });
}

TransferServer::~TransferServer() {
  Shutdown(tcp_.get());
  if (local_) Shutdown(local_.get());
  acceptors_.clear();
  stopping_ = true;
  const auto deadline = std::chrono::steady_clock::now() + kDrainTime;
  while (active_transfers_ > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::scoped_lock lock(mutex_);
  for (const int socket : sockets_) Shutdown(socket);
}

void TransferServer::AcceptAll(int listener, bool local) {
  while (Result<Fd> socket = Accept(listener)) {
    auto connection = std::make_unique<Connection>(*std::move(socket), pool_.options().timeout);
    std::shared_ptr<void> place = quota_.Admit(connection->fd());
    const std::scoped_lock lock(mutex_);
    if (!place || sockets_.size() >= kMaxConnections) {
      std::ignore = Decline(*connection, {Code::kLimitExceeded, "it has too many connections"});
      continue;
    }
    sockets_.insert(connection->fd());
    threads_.Submit([this, local, place = std::move(place), connection = std::move(connection)] {
      Serve(*connection, local);
      const std::scoped_lock ending(mutex_);
      sockets_.erase(connection->fd());
    });
  }
}

Result<Identity> TransferServer::Greet(Connection& connection, bool local) {
  if (local) return Identity();
  TRY_ASSIGN(auto tls, TlsSession::AcceptIfOffered(secret_.tls(), connection.fd(), kGreetingTime));
  if (tls == nullptr) {
    const std::string host = PeerHost(connection.fd());
    if (IsWithinMachine(connection.fd()) || trusted_.Contains(host)) return Identity();
    return Fail(Code::kUnauthenticated, "{} is not in the cluster's trusted_networks, so it needs TLS", host);
  }
  connection.Secure(std::move(tls));
  pb::RpcHello hello;
  TRY(connection.ReceiveMessage(hello));
  return AuthenticatePeer(secret_, hello.token(), connection.tls());
}

void TransferServer::Serve(Connection& connection, bool local) {
  const Result<Identity> caller = Greet(connection, local);
  if (!caller) return TurnAway(connection, caller.error());
  for (bool usable = true; usable && connection.IsReadable(kIdleConnectionLife) && !stopping_;) {
    if (const Result<void> valid = secret_.CheckStillValid(*caller); !valid) return TurnAway(connection, valid.error());
    const Result<Op> op = transfer::ReceiveOp(connection);
    if (HasCode(op, Code::kUnsupported)) std::ignore = Refuse(connection, op.error());
    usable = op && ServeOp(connection, *op, local);
  }
}

Result<void> TransferServer::ServeOp(Connection& connection, Op op, bool local) {
  switch (op) {
    case Op::kWriteBlock:
      return ServeWrite(connection);
    case Op::kReadBlock:
      return ServeRead(connection);
    case Op::kTransferBlock:
      return ServeTransfer(connection);
    case Op::kBlockChecksum:
    case Op::kDescribeReplica:
    case Op::kOpenReplica:
      return ServeQuery(connection, op, local);
  }
  return Refuse(connection, Fail(Code::kUnsupported, "operation {} is not supported", std::to_underlying(op)).error());
}

Result<void> TransferServer::ServeWrite(Connection& connection) {
  pb::WriteBlockOp op;
  if (const Result<void> read = connection.ReceiveMessage(op); !read) return Refuse(connection, read.error());
  const pb::BlockHeader& header = op.header().base();
  // Hadoop's way to go on without a datanode that failed before the first packet.
  if (op.stage() == pb::WriteBlockOp::CREATE && op.new_generation() != 0) op.set_stage(pb::WriteBlockOp::RESUME);
  const bool resumes = op.stage() == pb::WriteBlockOp::RESUME || op.stage() == pb::WriteBlockOp::RESEAL;
  const uint64_t generation = resumes ? op.new_generation() : header.block().generation();
  const BlockAccess access = op.stage() == pb::WriteBlockOp::COPY ? BlockAccess::kMaintain : BlockAccess::kWrite;
  Result<void> outcome = CheckBlockToken(secret_, header.token().identifier(), header.block().id(), generation, access,
                                         transfer::TargetsOf(op));
  if (op.targets_size() > kMaxPipelineTargets) {
    outcome = Fail(Code::kInvalidArgument, "a pipeline has at most {} datanodes", kMaxPipelineTargets);
  }
  if (!outcome) return Refuse(connection, outcome.error());

  ++active_transfers_;
  outcome = ReceiveBlock(store_, pool_, connection, op);
  --active_transfers_;
  if (!outcome) {
    LogWarning("receiving block {} failed: {}", header.block().id(), outcome.error().message);
    connection.Linger();
  }
  return outcome;
}

Result<void> TransferServer::ServeTransfer(Connection& connection) {
  pb::WriteBlockOp op;
  if (const Result<void> read = connection.ReceiveMessage(op); !read) return Refuse(connection, read.error());
  const pb::BlockHeader& header = op.header().base();
  ++active_transfers_;
  const Result<void> sent = CheckBlockToken(secret_, header.token().identifier(), header.block().id(),
                                            header.block().generation(), BlockAccess::kWrite, transfer::TargetsOf(op))
                                .and_then([&] { return TransferOpenReplica(store_, pool_, op); });
  --active_transfers_;
  if (!sent) return Decline(connection, sent.error());
  pb::TransferReply reply;
  reply.set_status(pb::TRANSFER_OK);
  connection.QueueMessage(reply);
  return connection.Send();
}

Result<ReplicaStore::Opened> TransferServer::OpenForRead(const pb::BlockHeader& header) {
  const pb::TransferBlock& block = header.block();
  TRY(CheckBlockToken(secret_, header.token().identifier(), block.id(), block.generation(), BlockAccess::kRead));
  Result<ReplicaStore::Opened> opened = store_.OpenForRead(block.id(), block.generation());
  if (HasCode(opened, Code::kIoError)) store_.Verify(block.id(), {});
  return opened;
}

Result<void> TransferServer::ServeRead(Connection& connection) {
  pb::ReadBlockOp op;
  if (const Result<void> read = connection.ReceiveMessage(op); !read) return Refuse(connection, read.error());
  const Result<ReplicaStore::Opened> opened = OpenForRead(op.header().base());
  if (!opened) return Decline(connection, opened.error());
  const uint64_t length = opened->stored.length;
  if (op.offset() > length || op.length() > length - op.offset()) {
    return Decline(connection, {Code::kInvalidArgument, Format("the replica ends at byte {}", length)});
  }

  ++active_transfers_;
  const Result<void> sent = SendRange(opened->stored, op.offset(), op.offset() + op.length(), connection);
  --active_transfers_;
  if (HasCode(sent, Code::kChecksumMismatch) || HasCode(sent, Code::kIoError)) {
    Shutdown(connection.fd());
    store_.Verify(opened->replica.label.id, {});
  }
  TRY(sent);
  traffic.bytes_read += op.length();
  // Skep's client sends this only with its next request. A reader reports damage to the namenode itself.
  if (!connection.IsReadable(kIdleConnectionLife)) return Fail(Code::kTimedOut, "the connection is idle");
  pb::ReadOutcome outcome;
  return connection.ReceiveMessage(outcome);
}

Result<void> TransferServer::ServeQuery(Connection& connection, Op op, bool local) {
  pb::BlockOp request;
  if (const Result<void> read = connection.ReceiveMessage(request); !read) return Refuse(connection, read.error());
  const Result<ReplicaStore::Opened> opened = OpenForRead(request.header());
  if (!opened) return Decline(connection, opened.error());
  const auto& [replica, stored] = *opened;
  if (op == Op::kOpenReplica && (!local || replica.growing || replica.pack)) {
    return Decline(connection, {Code::kUnsupported, "this replica is not handed out by descriptor"});
  }

  pb::TransferReply reply;
  reply.set_status(pb::TRANSFER_OK);
  if (op == Op::kBlockChecksum) {
    auto checksum = ChecksumBlock(stored, request.header().block().length(), request.checksum_options().type());
    if (!checksum) return Decline(connection, checksum.error());
    *reply.mutable_block_checksum() = *std::move(checksum);
  } else {
    reply.mutable_replica()->set_length(replica.growing ? replica.growing->acknowledged() : stored.length);
    reply.mutable_replica()->set_chunk_bytes(stored.chunk_bytes);
    reply.mutable_replica()->set_sums_offset(stored.sums_offset);
  }
  if (op == Op::kOpenReplica) traffic.bytes_read += stored.length;
  connection.QueueMessage(reply);
  return op == Op::kOpenReplica ? connection.SendFds(std::array{stored.data->fd(), stored.sums->fd()})
                                : connection.Send();
}

}  // namespace skep::datanode

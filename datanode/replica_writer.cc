#include "datanode/replica_writer.h"

#include <utility>

#include "common/transfer/checksum.h"

namespace skep::datanode {

ReplicaWriter::ReplicaWriter(ReplicaStore& store, const pb::WriteBlockOp& op)
    : store_(store),
      label_{.id = op.header().base().block().id(),
             .generation = op.header().base().block().generation(),
             .length = op.header().base().block().length(),
             .chunk_bytes = op.checksum().chunk_bytes()},
      is_copy_(op.stage() == pb::WriteBlockOp::COPY) {}

ReplicaWriter::~ReplicaWriter() {
  if (is_copy_ && replica_ && replica_->growing) store_.Drop(*replica_);
}

Result<std::unique_ptr<ReplicaWriter>> ReplicaWriter::Begin(ReplicaStore& store, const pb::WriteBlockOp& op,
                                                            const ReplicaIndex::Interrupt& interrupt) {
  TRY(transfer::CheckChunkSize(op.checksum().chunk_bytes()));
  std::unique_ptr<ReplicaWriter> writer(new ReplicaWriter(store, op));
  switch (op.stage()) {
    case pb::WriteBlockOp::CREATE:
      TRY(writer->BeginNew(interrupt));
      return writer;
    case pb::WriteBlockOp::COPY:
      TRY(writer->BeginCopy(interrupt));
      return writer;
    case pb::WriteBlockOp::RESUME:
    case pb::WriteBlockOp::RESEAL:
      TRY(writer->Resume(op, interrupt));
      return writer;
    default:
      return Fail(Code::kUnsupported, "this stage of a write is not supported: an append starts a new block");
  }
}

Result<void> ReplicaWriter::BeginNew(const ReplicaIndex::Interrupt& interrupt) {
  ReplicaIndex& index = store_.index();
  claim_ = index.TryClaim(label_.id, interrupt);
  if (!claim_ || index.Find(label_.id)) return Fail(Code::kAlreadyExists, "it has a replica already");
  if (index.IsFenced(label_.id, label_.generation)) return Fail(Code::kConflict, "the block has a newer writer");
  return {};
}

Result<void> ReplicaWriter::BeginCopy(const ReplicaIndex::Interrupt& interrupt) {
  claim_ = store_.index().TryClaim(label_.id, interrupt);
  if (!claim_) return Fail(Code::kBusy, "its replica is being changed");
  std::optional<Replica> old = store_.index().Find(label_.id);
  if (!old) return {};
  if (old->label.generation > label_.generation) return Fail(Code::kAlreadyExists, "it has a newer replica");
  // The namenode may not know of a good replica, which must not be given up for a copy that could yet fail.
  if (!old->growing && old->label.generation == label_.generation && old->label.length == label_.length &&
      ReplicaStore::ReadThrough(*old, {})) {
    old->suspect = false;
    store_.index().Put(*old);
    replica_ = std::move(old);
  } else {
    store_.Drop(*old);
  }
  return {};
}

Result<void> ReplicaWriter::Resume(const pb::WriteBlockOp& op, const ReplicaIndex::Interrupt& interrupt) {
  ReplicaIndex& index = store_.index();
  const uint64_t old_generation = std::exchange(label_.generation, op.new_generation());
  if (index.RaiseFence(label_.id, label_.generation)) claim_ = index.Seize(label_.id, interrupt);
  replica_ = index.Find(label_.id);
  if (index.IsFenced(label_.id, label_.generation) || (replica_ && replica_->label.generation >= label_.generation)) {
    return Fail(Code::kConflict, "the block has a newer writer");
  }
  const uint64_t length = replica_ ? replica_->length() : 0;
  if (length < op.acknowledged()) {
    return Fail(Code::kNotFound, "it has only {} of the {} bytes that were acknowledged", length, op.acknowledged());
  }
  if (!replica_) return {};
  if (replica_->label.generation < old_generation || replica_->label.chunk_bytes != label_.chunk_bytes) {
    return Fail(Code::kNotFound, "its replica is stale");
  }
  if (!replica_->growing) {
    TRY(store_.Watch(label_.id, store_.Seal(*replica_, label_.generation, length)));
    replica_ = index.Find(label_.id);
    return {};
  }
  TRY(store_.Watch(label_.id, replica_->growing->SetGeneration(label_.generation)));
  replica_->growing->Acknowledge(op.acknowledged());
  replica_->label.generation = label_.generation;
  replica_->suspect = false;
  index.Put(*replica_);
  return {};
}

Result<void> ReplicaWriter::Write(const transfer::Packet& packet) {
  const uint64_t length = replica_ ? replica_->length() : 0;
  const bool sealed = replica_ && !replica_->growing;
  if (packet.offset > length || (!packet.data.empty() && packet.offset % label_.chunk_bytes != 0) ||
      (packet.last && packet.end() < length) || (sealed && packet.end() > length)) {
    return Fail(Code::kInvalidArgument, "bytes {} to {} do not continue a {}replica of {} bytes", packet.offset,
                packet.end(), sealed ? "sealed " : "", length);
  }
  if (!sealed) return store_.Watch(label_.id, Store(packet));
  if (packet.last) store_.index().Announce(label_.id);
  return {};
}

Result<void> ReplicaWriter::Store(const transfer::Packet& packet) {
  ReplicaLabel label = label_;
  if (!replica_ && packet.last && packet.data.size() <= transfer::kMaxPackedBytes) {
    label.length = packet.data.size();
    TRY_ASSIGN(Volume * volume, store_.ChooseVolume(label.length));
    return store_.PutPacked(*volume, label, packet.sums, packet.data);
  }
  if (!replica_) {
    label.length = 0;
    TRY_ASSIGN(Volume * volume, store_.ChooseVolume(label_.length));
    TRY_ASSIGN(auto growing, GrowingReplica::Create(volume->FolderOf(label.id), label));
    replica_ = Replica{.label = label, .volume = volume, .growing = std::move(growing)};
    store_.index().Put(*replica_);
  }
  TRY(replica_->growing->Append(packet.offset, packet.data, packet.sums));
  if (packet.last) {
    TRY(store_.Seal(*replica_, label_.generation, packet.end()));
    replica_.reset();
  } else if (packet.sync) {
    TRY(replica_->growing->Sync());
  }
  return {};
}

void ReplicaWriter::Acknowledge(uint64_t length) {
  if (replica_ && replica_->growing) replica_->growing->Acknowledge(length);
}

}  // namespace skep::datanode

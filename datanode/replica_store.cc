#include "datanode/replica_store.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/log.h"
#include "common/transfer/checksum.h"
#include "common/transfer/packet.h"

namespace skep::datanode {
namespace {

constexpr size_t kPageSize = 256;

void ForEachPage(const ReplicaIndex& index, const std::function<void(std::vector<Replica>&)>& visit) {
  for (std::vector<Replica> page = index.Page(0, kPageSize); !page.empty();) {
    const uint64_t last = page.back().label.id;
    visit(page);
    page = index.Page(last + 1, kPageSize);
  }
}

// Keeps the stored sums, so that damage stays detectable.
Result<Replica> AppendCopy(const Replica& replica) {
  TRY_ASSIGN(const transfer::StoredReplica stored, replica.Open());
  std::string sums(transfer::SumsSize(stored.length, stored.chunk_bytes), '\0');
  std::string data(stored.length, '\0');
  TRY(stored.ReadSums(0, stored.length, sums.data()));
  TRY(stored.data->ReadAt(stored.data_offset, data));
  TRY_ASSIGN(Replica copy, replica.volume->AppendToPack(replica.label, sums, data));
  copy.suspect = replica.suspect;
  return copy;
}

// One failed sync is not a failed disk.
Result<void> ProbeRepeatedly(const Volume& volume) {
  Result<void> probed = volume.Probe();
  for (int retry = 0; retry < 2 && !probed; ++retry) probed = volume.Probe();
  return probed;
}

}  // namespace

ReplicaStore::ReplicaStore(std::vector<std::unique_ptr<Volume>> volumes) : volumes_(std::move(volumes)) {}

Result<std::unique_ptr<ReplicaStore>> ReplicaStore::Open(std::vector<std::unique_ptr<Volume>> volumes) {
  std::unique_ptr<ReplicaStore> store(new ReplicaStore(std::move(volumes)));
  Result<void> outcome = Fail(Code::kIoError, "no data folder can be used");
  for (const auto& volume : store->volumes_) {
    if (volume->failed()) continue;
    Result<std::vector<Replica>> replicas = volume->Load();
    if (replicas) {
      for (Replica& replica : *replicas) store->Adopt(std::move(replica));
      outcome = {};
    } else {
      LogError("the disk of {} has failed: {}", volume->root().string(), replicas.error().message);
      volume->MarkFailed();
      if (!outcome) outcome = std::unexpected(replicas.error());
    }
  }
  TRY(outcome);
  return store;
}

void ReplicaStore::Adopt(Replica replica) {
  if (const std::optional<Replica> rival = index_.Find(replica.label.id)) {
    const auto rank = [](const Replica& r) {
      return std::tuple(r.label.generation, !r.growing, ReadThrough(r, {}).has_value());
    };
    if (rank(*rival) >= rank(replica)) {
      replica.Discard();
      return;
    }
    rival->Discard();
  }
  index_.Put(std::move(replica));
}

pb::DatanodeStats ReplicaStore::Stats() const {
  pb::DatanodeStats stats;
  for (const auto& volume : volumes_) {
    const Volume::Space space = volume->space();
    stats.set_capacity(stats.capacity() + space.capacity);
    stats.set_remaining(stats.remaining() + space.remaining);
    if (volume->failed()) stats.set_failed_disks(stats.failed_disks() + 1);
  }
  const ReplicaIndex::Totals totals = index_.totals();
  stats.set_used(totals.bytes);
  stats.set_replicas(totals.replicas);
  return stats;
}

Result<ReplicaStore::Opened> ReplicaStore::OpenForRead(uint64_t id, uint64_t generation) const {
  std::optional<Replica> replica = index_.Find(id);
  if (!replica) return Fail(Code::kNotFound, "it has no replica");
  if (replica->label.generation < generation) return Fail(Code::kNotFound, "its replica is stale");
  Result<transfer::StoredReplica> stored = replica->Open();
  if (!stored) return Fail(Code::kIoError, "{}", stored.error().message);
  return Opened{*std::move(replica), *std::move(stored)};
}

void ReplicaStore::Drop(const Replica& replica) {
  index_.Erase(replica.label.id);
  replica.Discard();
  index_.Announce(replica.label.id);
}

void ReplicaStore::Remove(uint64_t id) {
  const ReplicaIndex::Claim claim = index_.Seize(id);
  if (const std::optional<Replica> replica = index_.Find(id)) {
    Drop(*replica);
  } else {
    index_.Announce(id);
  }
}

void ReplicaStore::Freeze(uint64_t id, uint64_t generation) {
  if (!index_.RaiseFence(id, generation)) return;
  const ReplicaIndex::Claim claim = index_.Seize(id);
  index_.Announce(id, {.frozen_for = generation});
}

Result<void> ReplicaStore::SealRecovered(const pb::Block& block) {
  if (!index_.RaiseFence(block.id(), block.generation())) return {};
  const ReplicaIndex::Claim claim = index_.Seize(block.id());
  const std::optional<Replica> replica = index_.Find(block.id());
  if (!replica || replica->label.generation > block.generation() || replica->length() < block.length()) {
    index_.Announce(block.id());
    return Fail(Code::kNotFound, "there is no replica to seal at {} bytes", block.length());
  }
  return Watch(block.id(), Seal(*replica, block.generation(), block.length()));
}

Result<void> ReplicaStore::Seal(Replica replica, uint64_t generation, uint64_t length) {
  const ReplicaLabel label{replica.label.id, generation, length, replica.label.chunk_bytes};
  if (!replica.growing && replica.label.generation == generation && replica.label.length == length) {
    index_.Announce(label.id);
    return {};
  }
  // Hadoop's clients end a block with a packet of its own, so a small one starts as files. One shared sync of a pack
  // is far cheaper than their three.
  if (replica.pack || (replica.growing && length <= transfer::kMaxPackedBytes)) {
    TRY_ASSIGN(const transfer::StoredReplica stored, replica.Open());
    std::string data(length, '\0');
    TRY(stored.Read(0, data));
    std::string sums(transfer::SumsSize(length, label.chunk_bytes), '\0');
    transfer::ComputeSums(data, label.chunk_bytes, sums.data());
    TRY(PutPacked(*replica.volume, label, sums, data));
    replica.Discard();
    return {};
  }
  if (!replica.growing && length < replica.label.length) {
    TRY_ASSIGN(replica.growing, GrowingReplica::Reopen(replica.folder(), replica.label));
    replica.label.length = 0;
    index_.Put(replica);
  }
  if (replica.growing) {
    TRY(replica.growing->Truncate(length));
    TRY(replica.growing->Seal(generation));
  } else {
    TRY(RenameSums(replica.folder(), {replica.label, true}, generation, true));
  }
  index_.Put({.label = label, .volume = replica.volume});
  index_.Announce(label.id);
  return {};
}

Result<void> ReplicaStore::PutPacked(Volume& volume, const ReplicaLabel& label, std::string_view sums,
                                     std::string_view data) {
  TRY_ASSIGN(Replica replica, volume.AppendToPack(label, sums, data));
  if (Result<void> committed = replica.pack->Commit({label, replica.pack_offset}); !committed) {
    replica.Discard();
    return committed;
  }
  index_.Put(std::move(replica));
  index_.Announce(label.id);
  return {};
}

Result<void> ReplicaStore::Watch(uint64_t id, Result<void> outcome) {
  if (outcome) return outcome;
  write_failed_ = true;
  std::optional<Replica> replica = index_.Find(id);
  if (replica && (replica->growing || outcome.error().code == Code::kChecksumMismatch)) {
    replica->suspect = true;
    index_.Put(*std::move(replica));
    index_.Announce(id);
  }
  return outcome;
}

Result<Volume*> ReplicaStore::ChooseVolume(uint64_t expected) {
  const size_t first = next_volume_++;
  Volume* emptiest = nullptr;
  uint64_t most = 0;
  for (size_t i = 0; i < volumes_.size(); ++i) {
    Volume* volume = volumes_[(first + i) % volumes_.size()].get();
    const uint64_t remaining = volume->space().remaining;
    if (remaining > expected) return volume;
    if (remaining > most) std::tie(emptiest, most) = std::pair(volume, remaining);
  }
  if (emptiest == nullptr) return Fail(Code::kNoSpace, "every disk is full or has failed");
  return emptiest;
}

Result<void> ReplicaStore::ReadThrough(const Replica& replica, const Pace& pace) {
  TRY_ASSIGN(const transfer::StoredReplica stored, replica.Open());
  std::string buffer;
  for (uint64_t offset = 0; offset < stored.length; offset += buffer.size()) {
    buffer.resize(std::min<uint64_t>(512 << 10, stored.length - offset));
    if (pace && !pace(buffer.size())) return Fail(Code::kCancelled, "the check was abandoned");
    if (const Result<void> read = stored.Read(offset, buffer); !read) {
      return Fail(Code::kChecksumMismatch, "{}", read.error().message);
    }
  }
  return {};
}

bool ReplicaStore::Verify(uint64_t id, const Pace& pace) {
  std::optional<Replica> replica = index_.Find(id);
  if (!replica || replica->growing) return true;
  const Result<void> read = ReadThrough(*replica, pace);
  const bool missing = HasCode(read, Code::kNotFound);
  const bool damaged = HasCode(read, Code::kChecksumMismatch);
  // Any other failure, such as a shortage of descriptors, says nothing of the replica.
  if (!read && !missing && !damaged) return false;
  if (!missing && damaged == replica->suspect) return true;

  const ReplicaIndex::Claim claim = index_.TryClaim(id);
  const std::optional<Replica> current = index_.Find(id);
  if (!claim || !current || current->serial != replica->serial) return false;
  if (!read) LogWarning("the replica of block {} is damaged: {}", id, read.error().message);
  if (missing) {
    Drop(*replica);
  } else {
    replica->suspect = damaged;
    index_.Put(*std::move(replica));
    index_.Announce(id, {.verified = true});
  }
  return true;
}

void ReplicaStore::CheckVolumes(bool all) {
  if (!write_failed_.exchange(false) && !all) return;
  for (const auto& volume : volumes_) {
    if (volume->failed()) continue;
    if (const Result<void> probed = ProbeRepeatedly(*volume); !probed) {
      LogError("the disk of {} has failed: {}", volume->root().string(), probed.error().message);
      volume->MarkFailed();
    }
  }
  if (std::ranges::none_of(volumes_, &Volume::failed)) return;
  ForEachPage(index_, [&](const std::vector<Replica>& page) {
    for (const Replica& replica : page) {
      if (replica.volume->failed()) Remove(replica.label.id);
    }
  });
}

void ReplicaStore::CompactPacks() {
  for (const auto& volume : volumes_) {
    if (volume->failed()) continue;
    const std::vector<std::shared_ptr<Pack>> sparse = volume->SweepPacks();
    if (sparse.empty()) continue;
    ForEachPage(index_, [&](std::vector<Replica>& page) {
      std::erase_if(page, [&](const Replica& replica) { return !std::ranges::contains(sparse, replica.pack); });
      MovePacked(page);
    });
    volume->SweepPacks();
  }
}

void ReplicaStore::MovePacked(const std::vector<Replica>& replicas) {
  std::vector<Result<Replica>> copies;
  copies.reserve(replicas.size());
  for (const Replica& replica : replicas) copies.push_back(AppendCopy(replica));
  for (size_t i = 0; i < replicas.size(); ++i) {
    const Result<Replica>& copy = copies[i];
    if (!copy) continue;
    const bool durable = copy->pack->Commit({copy->label, copy->pack_offset}).has_value();
    const ReplicaIndex::Claim claim = index_.TryClaim(copy->label.id);
    const std::optional<Replica> current = index_.Find(copy->label.id);
    if (durable && claim && current && current->serial == replicas[i].serial) {
      index_.Put(*copy);
      replicas[i].Discard();
    } else {
      copy->Discard();
    }
  }
}

}  // namespace skep::datanode

// A batch of changes as the journal holds it, and a database's place in the journal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "namenode/ha/journal.pb.h"
#include "namenode/store/store.h"

namespace skep::namenode {

// A batch is cut into chunks, each well within etcd's limit on a request.
inline constexpr size_t kChunkBytes = 512 << 10;

// How far a chunk moves the offset: about what it takes up in etcd, so that offsets measure the journal's size.
inline uint64_t ChunkSpan(size_t data_bytes) { return data_bytes + 512; }

std::string EncodeBatch(const Changes& changes);
// Lays the batch over `changes`.
Result<void> DecodeBatch(std::string_view encoded, Changes& changes);
uint64_t ChainDigest(uint64_t previous, std::string_view encoded);

// Nothing if the database has never followed a journal.
Result<std::optional<pb::JournalPosition>> PositionOf(const Store& store);
// Applies the changes and the position that they lead to at once, without a sync.
Result<void> Advance(Store& store, Changes changes, const pb::JournalPosition& position);
// Syncs, and returns an offset before which the store needs nothing of the journal, even after a power cut.
Result<uint64_t> SyncPosition(Store& store);

}  // namespace skep::namenode

#include "namenode/ha/batch.h"

#include <xxhash.h>
#include <zstd.h>

#include "namenode/store/keys.h"

namespace skep::namenode {

std::string EncodeBatch(const Changes& changes) {
  pb::JournalBatch batch;
  for (const auto& [key, value] : changes) {
    pb::JournalBatch::Change& change = *batch.add_changes();
    change.set_key(key);
    if (value) change.set_value(*value);
  }
  const std::string plain = batch.SerializeAsString();
  std::string encoded;
  encoded.resize_and_overwrite(ZSTD_compressBound(plain.size()), [&](char* data, size_t room) {
    const size_t size = ZSTD_compress(data, room, plain.data(), plain.size(), 1);
    CHECK(ZSTD_isError(size) == 0);
    return size;
  });
  return encoded;
}

Result<void> DecodeBatch(std::string_view encoded, Changes& changes) {
  const uint64_t size = ZSTD_getFrameContentSize(encoded.data(), encoded.size());
  std::string plain(size <= INT32_MAX ? size : 0, '\0');
  pb::JournalBatch batch;
  if (ZSTD_decompress(plain.data(), plain.size(), encoded.data(), encoded.size()) != plain.size() ||
      !batch.ParseFromString(plain)) {
    return Fail(Code::kCorrupt, "a batch of the journal is malformed");
  }
  for (pb::JournalBatch::Change& change : *batch.mutable_changes()) {
    std::optional<std::string> value;
    if (change.has_value()) value = std::move(*change.mutable_value());
    changes.insert_or_assign(std::move(*change.mutable_key()), std::move(value));
  }
  return {};
}

uint64_t ChainDigest(uint64_t previous, std::string_view encoded) {
  return XXH3_64bits_withSeed(encoded.data(), encoded.size(), previous);
}

Result<std::optional<pb::JournalPosition>> PositionOf(const Store& store) {
  pb::JournalPosition position;
  TRY_ASSIGN(const bool found, store.Latest()->Load(keys::Make(keys::Tag::kJournal), position));
  return found ? std::optional(std::move(position)) : std::nullopt;
}

Result<void> Advance(Store& store, Changes changes, const pb::JournalPosition& position) {
  changes.insert_or_assign(keys::Make(keys::Tag::kJournal), position.SerializeAsString());
  return store.ApplyUnsynced(changes);
}

Result<uint64_t> SyncPosition(Store& store) {
  TRY_ASSIGN(const auto position, PositionOf(store));
  TRY(store.Sync());
  return position ? position->offset() : 0;
}

}  // namespace skep::namenode

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace skep::mapreduce::internal {

// Sums by key. A key of up to 16 bytes lies in its slot of an open hash table, and waits in a queue while that slot is
// fetched into the cache.
class SumTable {
 public:
  void Add(std::string_view key, int64_t amount) {
    if (key.size() > kShortKey) return AddLong(key, amount);
    Slot& queued = queue_[added_++ % queue_.size()];
    if (queued.size != kEmpty) Insert(queued);
    queued = SlotFor(key, amount);
    __builtin_prefetch(&slots_[queued.hash >> (32 - bits_)]);
  }

  [[nodiscard]] bool full() const { return count_ >= kMaxShortKeys || long_bytes_ >= kMaxLongBytes; }

  // Calls `take(key, sum)` for each, and leaves none.
  template <typename Take>
  void Drain(Take take) {
    for (Slot& queued : queue_) {
      if (queued.size != kEmpty) Insert(std::exchange(queued, {}));
    }
    std::array<char, kShortKey> bytes{};
    for (Slot& slot : slots_) {
      if (slot.size != kEmpty) take(KeyOf(slot, bytes), static_cast<int64_t>(slot.sum));
      slot = {};
    }
    for (const auto& [key, sum] : long_keys_) take(key, static_cast<int64_t>(sum));
    long_keys_.clear();
    count_ = long_bytes_ = 0;
  }

 private:
  static constexpr size_t kShortKey = 16;
  static constexpr size_t kMaxShortKeys = 1'000'000;
  static constexpr size_t kMaxLongBytes = 64 << 20;
  static constexpr size_t kLongKeyOverhead = 80;
  static constexpr uint32_t kEmpty = UINT32_MAX;

  struct alignas(32) Slot {
    std::array<uint32_t, 4> words{};  // From the key's PlacesOf, or its bytes if it has under four.
    uint32_t size = kEmpty;
    uint32_t hash = 0;
    uint64_t sum = 0;
  };

  // They overlap as need be, so that a key's length takes no branch.
  static std::array<size_t, 4> PlacesOf(size_t size) { return {0, size / 8 * 4, size - 4 - (size / 8 * 4), size - 4}; }

  static Slot SlotFor(std::string_view key, int64_t amount) {
    Slot slot;
    slot.size = static_cast<uint32_t>(key.size());
    slot.sum = static_cast<uint64_t>(amount);
    auto& words = slot.words;
    if (key.size() >= 4) {
      const auto word_at = [&](size_t place) {
        uint32_t word = 0;
        std::memcpy(&word, key.data() + place, sizeof word);
        return word;
      };
      const std::array<size_t, 4> places = PlacesOf(key.size());
      words = {word_at(places[0]), word_at(places[1]), word_at(places[2]), word_at(places[3])};
    } else if (!key.empty()) {
      words = {static_cast<uint8_t>(key[0]), static_cast<uint8_t>(key[key.size() / 2]),
               static_cast<uint8_t>(key.back())};
    }
    uint64_t hash = ((uint64_t{words[0]} << 32U) + words[1] + slot.size) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 32U) ^ ((uint64_t{words[2]} << 32U) + words[3])) * 0xD6E8FEB86659FD93U;
    slot.hash = static_cast<uint32_t>(hash >> 32U);
    return slot;
  }

  static std::string_view KeyOf(const Slot& slot, std::array<char, kShortKey>& bytes) {
    for (size_t i = 0; i < slot.words.size(); ++i) {
      if (slot.size < 4) {
        bytes[i] = static_cast<char>(slot.words[i]);
      } else {
        std::memcpy(&bytes[PlacesOf(slot.size)[i]], &slot.words[i], sizeof(uint32_t));
      }
    }
    return {bytes.data(), slot.size};
  }

  void Insert(const Slot& added) {
    for (size_t at = added.hash >> (32 - bits_);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.size == added.size && std::memcmp(&slot.words, &added.words, kShortKey) == 0) {
        slot.sum += added.sum;
        return;
      }
      if (slot.size != kEmpty) continue;
      slot = added;
      if (2 * ++count_ > slots_.size()) Grow();
      return;
    }
  }

  void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size_t{1} << ++bits_));
    count_ = 0;
    for (const Slot& slot : old) {
      if (slot.size != kEmpty) Insert(slot);
    }
  }

  void AddLong(std::string_view key, int64_t amount) {
    const auto [entry, is_new] = long_keys_.try_emplace(long_key_.assign(key));
    entry->second += static_cast<uint64_t>(amount);
    if (is_new) long_bytes_ += key.size() + kLongKeyOverhead;
  }

  std::array<Slot, 16> queue_;
  size_t added_ = 0;
  unsigned bits_ = 8;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << bits_);
  size_t count_ = 0;

  std::unordered_map<std::string, uint64_t> long_keys_;
  std::string long_key_;  // Saves an allocation for each look-up.
  size_t long_bytes_ = 0;
};

}  // namespace skep::mapreduce::internal

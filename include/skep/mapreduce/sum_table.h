#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace skep::mapreduce::internal {

// Sums by key, in one open hash table. A key of up to 16 bytes is compared without leaving its slot.
class SumTable {
 public:
  void Add(std::string_view key, int64_t amount) {
    Slot wanted = SlotFor(key);
    Slot& slot = Find(wanted, key);
    slot.sum += static_cast<uint64_t>(amount);
    if (slot.size != kEmpty) return;
    wanted.offset = static_cast<uint32_t>(keys_.size());
    wanted.sum = slot.sum;
    slot = wanted;
    keys_ += key;
    if (4 * ++count_ > slots_.size()) Grow();
  }

  [[nodiscard]] bool full() const { return count_ >= kMaxKeys || keys_.size() >= kMaxKeyBytes; }

  // Calls `take(key, sum)` for each, and leaves none.
  template <typename Take>
  void Drain(Take take) {
    for (Slot& slot : slots_) {
      if (slot.size != kEmpty) take(KeyOf(slot), static_cast<int64_t>(slot.sum));
      slot = {};
    }
    keys_.clear();
    count_ = 0;
  }

 private:
  static constexpr size_t kMaxKeys = 1 << 19;
  static constexpr size_t kMaxKeyBytes = 32 << 20;
  static constexpr size_t kShortKey = 16;
  static constexpr uint32_t kEmpty = UINT32_MAX;

  struct alignas(32) Slot {
    // A short key's first and last bytes, which are all of them; or a long one's hash.
    uint64_t head = 0;
    uint64_t tail = 0;
    uint32_t size = kEmpty;
    uint32_t offset = 0;  // In keys_.
    uint64_t sum = 0;
  };

  template <typename Word>
  static uint64_t Load(std::string_view key, size_t at) {
    Word word = 0;
    std::memcpy(&word, key.data() + at, sizeof word);
    return word;
  }

  static Slot SlotFor(std::string_view key) {
    const size_t size = key.size();
    Slot slot;
    slot.size = static_cast<uint32_t>(size);
    if (size > kShortKey) {
      slot.head = std::hash<std::string_view>()(key);
    } else if (size >= 4) {
      // Four loads that overlap as need be, so that the length takes no further branch.
      const size_t step = size / 8 * 4;
      slot.head = (Load<uint32_t>(key, 0) << 32U) | Load<uint32_t>(key, step);
      slot.tail = (Load<uint32_t>(key, size - 4) << 32U) | Load<uint32_t>(key, size - 4 - step);
    } else if (size > 0) {
      slot.head = (Load<uint8_t>(key, 0) << 16U) | (Load<uint8_t>(key, size / 2) << 8U) | Load<uint8_t>(key, size - 1);
    }
    return slot;
  }

  [[nodiscard]] std::string_view KeyOf(const Slot& slot) const { return {keys_.data() + slot.offset, slot.size}; }

  // The key's slot, or the empty one where it belongs.
  Slot& Find(const Slot& wanted, std::string_view key) {
    uint64_t hash = (wanted.head + wanted.size) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 32U) ^ wanted.tail) * 0xD6E8FEB86659FD93U;
    for (size_t at = hash >> (64 - bits_);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      const bool alike = ((slot.head ^ wanted.head) | (slot.tail ^ wanted.tail) | (slot.size ^ wanted.size)) == 0;
      if (alike ? key.size() <= kShortKey || KeyOf(slot) == key : slot.size == kEmpty) return slot;
    }
  }

  void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size_t{1} << ++bits_));
    for (const Slot& slot : old) {
      if (slot.size != kEmpty) Find(slot, KeyOf(slot)) = slot;
    }
  }

  unsigned bits_ = 8;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << bits_);
  std::string keys_;
  size_t count_ = 0;
};

}  // namespace skep::mapreduce::internal

// How a worker and a job's program hand each other records. They take turns. The records lie in memory that both map,
// one area for each direction, and a pipe carries only whose turn it is.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace skep::mapreduce::internal {

// Holds "mapper", "combiner" or "reducer" in a task's environment.
inline constexpr const char* kRoleVariable = "SKEP_MAPREDUCE_ROLE";

// The program's descriptors.
inline constexpr int kFromWorker = 3;
inline constexpr int kToWorker = 4;
inline constexpr int kInputArea = 5;
inline constexpr int kOutputArea = 6;

// A turn ends once this much is written, so that both areas stay in the processor's cache.
inline constexpr size_t kTurnBytes = 256 << 10;
inline constexpr size_t kMaxRecordBytes = 256 << 20;

// The program speaks first, and the worker answers each Turn but kDone.
struct Turn {
  static constexpr uint32_t kVersion = 1;
  enum Signal : uint32_t {
    kWantsInput,
    kInput,  // Of no bytes at the end.
    kOutput,
    kOutputTaken,
    kDone,
  };

  uint32_t version = kVersion;
  Signal signal = kDone;
  uint64_t bytes = 0;  // Of records, at the start of the area.
};

// Followed by the key and the value.
struct RecordHead {
  static constexpr uint32_t kNoValue = UINT32_MAX;

  [[nodiscard]] size_t value_bytes() const { return value_size == kNoValue ? 0 : value_size; }

  uint32_t key_size;
  uint32_t value_size;
};

// A mapping of a file that only grows.
class Area {
 public:
  explicit Area(int fd) : fd_(fd) {}
  Area(const Area&) = delete;
  Area& operator=(const Area&) = delete;
  ~Area() {
    if (data_ != nullptr) ::munmap(data_, size_);
  }

  // Makes the first `bytes` usable, which may move them. False, with errno set, if it cannot.
  [[nodiscard]] bool Reserve(size_t bytes) { return bytes <= size_ || Grow(std::max(bytes, 2 * kTurnBytes)); }
  [[nodiscard]] char* data() const { return data_; }

  // Writes a record at `used`, and moves that past it. `value` may be null. Fails as Reserve does.
  [[nodiscard]] bool Append(size_t& used, std::string_view key, const std::string_view* value) {
    const RecordHead head{static_cast<uint32_t>(key.size()),
                          value == nullptr ? RecordHead::kNoValue : static_cast<uint32_t>(value->size())};
    const size_t end = used + sizeof head + key.size() + head.value_bytes();
    if (!Reserve(end)) return false;
    std::memcpy(data_ + used, &head, sizeof head);
    char* const value_at = std::copy(key.begin(), key.end(), data_ + used + sizeof head);
    if (value != nullptr) std::copy(value->begin(), value->end(), value_at);
    used = end;
    return true;
  }

 private:
  bool Grow(size_t bytes) {
    struct stat file{};
    if (::fstat(fd_, &file) != 0) return false;
    if (static_cast<size_t>(file.st_size) < bytes && ::ftruncate(fd_, static_cast<off_t>(bytes)) != 0) return false;
    void* const mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
    if (mapped == MAP_FAILED) return false;
    if (data_ != nullptr) ::munmap(data_, size_);
    data_ = static_cast<char*>(mapped);
    size_ = bytes;
    return true;
  }

  int fd_;
  char* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace skep::mapreduce::internal

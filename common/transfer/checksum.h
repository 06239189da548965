#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "common/result.h"

// A block is checksummed in chunks of equal size, the last of which may be short. "Sums" are the chunks' CRC32Cs,
// big-endian and back to back, on the wire and on disk alike.
namespace skep::transfer {

// What Skep's client writes, and Hadoop's.
inline constexpr uint32_t kChunkBytes = 4096;
inline constexpr uint32_t kHadoopChunkBytes = 512;
inline constexpr size_t kSumBytes = 4;

// Chunk sizes are powers of two from 512 to kMaxChunkBytes.
inline constexpr uint32_t kMaxChunkBytes = 16384;
Result<void> CheckChunkSize(uint32_t chunk_bytes);

constexpr uint64_t ChunkStart(uint64_t offset, uint32_t chunk_bytes) { return offset - (offset % chunk_bytes); }
constexpr uint64_t ChunkEnd(uint64_t offset, uint32_t chunk_bytes) {
  return ChunkStart(offset + chunk_bytes - 1, chunk_bytes);
}
constexpr uint64_t SumsSize(uint64_t data_bytes, uint32_t chunk_bytes) {
  return ChunkEnd(data_bytes, chunk_bytes) / chunk_bytes * kSumBytes;
}

uint32_t Crc32c(std::string_view bytes);
// The CRC of two runs of bytes, one after the other.
uint32_t JoinCrc32c(uint32_t first, uint32_t second, uint64_t second_bytes);

uint32_t LoadBigEndian32(const char* from);
void StoreBigEndian32(uint32_t value, char* to);

// Writes SumsSize(data.size()) bytes.
void ComputeSums(std::string_view data, uint32_t chunk_bytes, char* sums);
// The length of the run of chunks that match their sums.
size_t VerifiedPrefix(std::string_view data, uint32_t chunk_bytes, const char* sums);
// kChecksumMismatch names the place, taking `data` to start at `offset` in its block.
Result<void> VerifySums(std::string_view data, uint32_t chunk_bytes, const char* sums, uint64_t offset);

// Fills `buffer` with the bytes from `offset` on, of a source that ends at `length` and can only be verified by whole
// chunks. `read` is called for consecutive runs of at most kChunksAtOnce chunks, in place but for the two edges.
inline constexpr uint64_t kChunksAtOnce = 128;
Result<void> ReadByChunks(uint64_t offset, std::span<char> buffer, uint64_t length, uint32_t chunk_bytes,
                          const std::function<Result<void>(uint64_t offset, std::span<char> chunks)>& read);

}  // namespace skep::transfer

#pragma once

#include <atomic>
#include <cstdint>

namespace skep::datanode {

// What this process has served and stored, as DatanodeStats reports it.
struct Traffic {
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<uint64_t> bytes_written = 0;
};

inline Traffic traffic;

}  // namespace skep::datanode

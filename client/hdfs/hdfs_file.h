#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "client/store.h"
#include "common/hadoop/rpc_client.h"

namespace skep::hdfs {

// The datanodes that have failed a read, which are then tried last. Thread-safe.
class Suspects {
 public:
  void Add(const std::string& address);
  bool Contains(const std::string& address) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> addresses_;  // Guarded by mutex_.
};

// Reads a file of another cluster as it was when opened, going on with the next replica where one is dead or damaged.
// The arguments must outlive it.
Result<std::unique_ptr<FileSource>> OpenFile(hadoop::RpcClient& namenode, Suspects& suspects, const std::string& path);

}  // namespace skep::hdfs

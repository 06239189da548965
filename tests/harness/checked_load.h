#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "client/file_system.h"

namespace skep::test {

// Clients that change and read /load without pause, each on its own connection. A call that fails, a change that
// is lost or applied twice, and a read that misses an acknowledged change all fail the test.
class CheckedLoad {
 public:
  using Connector = std::function<std::unique_ptr<FileSystem>()>;

  explicit CheckedLoad(const Connector& connect);

  void AddReader(const Connector& connect) { Loop(connect, &CheckedLoad::ReadLatest); }
  // Waits until every writer has finished a change that it began after this call.
  void AwaitProgress() const;
  // Stops the clients, and checks that the cluster holds exactly what was acknowledged.
  void Finish(FileSystem& fs);
  uint64_t changes() const { return folders_ + moves_ + files_; }

 private:
  void Loop(const Connector& connect, Result<void> (CheckedLoad::*step)(FileSystem&));
  Result<void> MakeFolder(FileSystem& fs);
  Result<void> MoveToken(FileSystem& fs);
  Result<void> AddFile(FileSystem& fs);
  Result<void> ReadLatest(FileSystem& fs);

  // How many of each have been acknowledged.
  std::atomic<uint64_t> folders_ = 0;
  std::atomic<uint64_t> moves_ = 0;
  std::atomic<uint64_t> files_ = 0;
  std::atomic<bool> failed_ = false;
  std::vector<std::jthread> clients_;
};

}  // namespace skep::test

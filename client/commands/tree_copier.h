#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "client/commands/destination.h"
#include "client/commands/preserve.h"
#include "client/commands/progress.h"
#include "client/commands/shell.h"
#include "client/interrupt.h"
#include "common/threads.h"

namespace skep::commands {

inline constexpr int64_t kMaxCopyThreads = 256;

// Which files that exist at the target are left as they are.
enum class Skip { kNone, kExisting, kSameLength, kSameContent };

struct CopyOptions {
  NewFile file;
  bool overwrite = false;
  bool direct = false;
  bool remove_sources = false;
  bool write_crc_files = false;
  Skip skip = Skip::kNone;
  Preserved preserved;
  int threads = kCopyThreads;
  size_t queue_size = 1024;
};

// Walks the sources and makes the folders on the calling thread, while others copy the files.
// Failures go to the shell, each on its own, and the rest is copied.
class TreeCopier {
 public:
  TreeCopier(Shell& shell, const Destination& destination, const CopyOptions& options);

  void CopyAll(std::span<const Item> sources);
  Result<void> CopyInput(const Item& dash);

 private:
  // `remove` is false below a link, whose files are not the source's own.
  Result<void> Copy(const Item& source, const Item& target, bool remove);
  Result<void> CopyFolder(const Item& source, const Item& target, bool remove);
  Result<void> QueueFile(const Item& source, const Item& target, bool remove);
  Result<void> CopyFile(const Item& source, const Item& target, bool remove);
  Result<bool> MaySkip(const Item& source, const Item& target) const;
  Result<void> CheckReplaceable(const Item& target) const;
  Result<void> Write(Source& source, const Item& target, const NewFile& file);
  Placement PlacementOf(const Item& target) const;
  void WaitUntilQueued(size_t at_most);

  const InterruptGuard interrupt_guard_;
  Shell& shell_;
  const Destination& destination_;
  const CopyOptions options_;
  Progress progress_;
  // For each folder, children first: what must wait until its files are copied.
  std::vector<std::function<Result<void>()>> finishing_;
  std::mutex mutex_;
  std::condition_variable file_done_;
  size_t queued_ = 0;  // Guarded by mutex_.
  ThreadPool pool_;
};

}  // namespace skep::commands

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace skep {

// Keeps one source from taking all of a server's connections. A source is another machine, or another user of this
// one. Thread-safe.
class ConnectionQuota {
 public:
  explicit ConnectionQuota(size_t per_source) : per_source_(per_source) {}

  // Holds the connection's place until it is destroyed. Null if the source has its share already.
  std::shared_ptr<void> Admit(int socket);

 private:
  const size_t per_source_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<void>> sources_;  // Each use count is of places. Guarded by mutex_.
};

}  // namespace skep

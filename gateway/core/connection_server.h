#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "common/fd.h"
#include "common/metrics.h"
#include "common/result.h"
#include "common/threads.h"

namespace skep::gateway {

// Gives each connection a thread. The destructor shuts the sockets down, and waits for those threads.
class ConnectionServer {
 public:
  static constexpr size_t kMaxConnections = 2048;  // One more is closed at once.
  // Each socket starts with this timeout. Lift it with SetTimeout once the caller is known.
  static constexpr std::chrono::seconds kGreetingLimit{30};

  // The socket is closed when it returns. A failure is logged.
  using Handler = std::function<Result<void>(int socket)>;

  ConnectionServer(std::string name, Fd listener, Handler handler);
  ~ConnectionServer();

 private:
  void AcceptAll();
  void Serve(Fd socket);
  void Read(Readings& readings);

  const std::string name_;
  const Fd listener_;
  const Handler handler_;
  std::mutex mutex_;
  std::set<int> sockets_;  // Guarded by mutex_.
  ThreadPool pool_{kMaxConnections};
  std::thread acceptor_;
  Probe probe_{[this](Readings& readings) { Read(readings); }};
};

}  // namespace skep::gateway

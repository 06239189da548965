#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "common/binding.h"
#include "common/identity.h"
#include "common/result.h"
#include "common/service.h"
#include "mrexec/plan/plan.pb.h"
#include "warehouse/types/batch.h"

namespace skep {
class FileSystem;
namespace rpc {
class Server;
}
}  // namespace skep

namespace skep::mrexec {

class JobBoard;
class Workspace;

// Takes a query's next rows. While it blocks the query stands still, and its error ends the query.
using BatchSink = std::function<Result<void>(const warehouse::Batch&)>;

// Hears how far a query has come. It may be called on any thread, but never during a call of itself or the BatchSink.
using ProgressSink = std::function<void(const pb::QueryProgress&)>;

// Runs tasks for any worker of the cluster, and coordinates the queries of this process. Thread-safe.
class Worker {
 public:
  // Reads the [worker] section and registers its calls on `server`, which must not have started yet.
  // Before destroying the worker, call Leave() and then stop the server.
  static Result<std::unique_ptr<Worker>> Create(const ServiceOptions& service, rpc::Server& server);
  ~Worker();

  // Where its section says that the server is to listen.
  const Binding& binding() const;
  // How long running statements may hold up its stop.
  std::chrono::milliseconds drain_time() const;

  // Returns once the namenode knows that this worker serves at `address`. Call it once, before Run.
  Result<void> Join(const std::string& address);
  // Has the namenode name this worker to nobody from now on. What it is running goes on.
  void Withdraw();
  // Withdraws, cancels every query and task, and refuses new ones.
  void Leave();

  // A connection that acts for `user` on a delegated token. It is kept for the next caller.
  Result<std::shared_ptr<FileSystem>> FileSystemOf(const Identity& user);

  JobBoard& jobs();

  // For evaluating the user's code while a statement is planned.
  std::unique_ptr<Workspace> NewWorkspace(const Identity& user);

  // Runs `plan` as `user`. Calls `sink` on this thread, in order, and never with an empty batch.
  // Returns kCancelled soon after `stop` is requested. However it ends, all that it held is freed.
  // Calls `progress`, if given, five times a second, so not at all for a quick query.
  Result<pb::QuerySummary> Run(const pb::Plan& plan, const Identity& user, const BatchSink& sink,
                               const std::stop_token& stop = {}, const ProgressSink& progress = {});

 private:
  struct State;
  explicit Worker(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace skep::mrexec

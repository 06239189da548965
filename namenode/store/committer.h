#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "common/result.h"
#include "namenode/store/journal.h"
#include "namenode/store/store.h"

namespace skep::namenode {

// One mutation's changes, on top of every mutation before it. They are dropped if it fails.
class Txn : public Overlay {
 public:
  Txn(const View& base, const pb::Counters& counters, int64_t now) : Overlay(base), counters_(counters), now_(now) {}

  // Unique to this mutation, and greater than that of any before it.
  uint64_t sequence() const { return counters_.sequence(); }
  int64_t now() const { return now_; }
  pb::Counters& counters() { return counters_; }

 private:
  pb::Counters counters_;
  int64_t now_;
};

// kSafeMode in safe mode.
Result<void> RequireWritable(const pb::Counters& counters);

struct Mutation {
  // If not empty: a mutation that repeats this key is not applied again, and gets the first one's reply.
  std::string request_key;
  // Returns the encoded reply.
  std::move_only_function<Result<std::string>(Txn&)> apply;
  // Called, on the committer's thread, once everything that `apply` saw or wrote is durable. Must not block.
  std::move_only_function<void(Result<std::string>)> done;
};

// Applies mutations one at a time on its own thread. Those that arrive during one sync share the next.
// After the journal has failed once, every mutation fails: the state on disk is no longer known.
class Committer {
 public:
  // `on_deposed` runs, before any mutation is failed for it, when the journal has passed to another namenode.
  Committer(Store& store, Journal& journal, std::function<void()> on_deposed = [] {});
  // Finishes what was submitted.
  ~Committer();

  void Submit(Mutation mutation);
  // Submits and waits.
  Result<void> Run(const std::function<Result<void>(Txn&)>& apply);

 private:
  void Loop();
  void CommitGroup(std::deque<Mutation>& waiting);
  void Refuse(const Error& cause);
  Result<std::string> ApplyOnce(Mutation& mutation, Overlay& group);

  Store& store_;
  Journal& journal_;
  const std::function<void()> on_deposed_;
  pb::Counters counters_;  // This and the next two belong to the committer's thread.
  size_t group_bytes_ = 0;
  Result<void> health_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Mutation> queue_;  // Guarded by mutex_.
  bool stopping_ = false;       // Guarded by mutex_.
  std::jthread thread_;
};

}  // namespace skep::namenode

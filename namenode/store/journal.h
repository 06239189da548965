#pragma once

#include "common/result.h"
#include "namenode/store/store.h"

namespace skep::namenode {

// The one way in which the database changes.
class Journal {
 public:
  virtual ~Journal() = default;
  // Makes the batch durable, then the store's latest state. After a failure it may or may not reappear at restart.
  // kUnavailable if this namenode is no longer the active one.
  virtual Result<void> Commit(Changes batch) = 0;
  // Fails if one mutation's changes are more than the journal could ever hold.
  virtual Result<void> Admit(const Changes& /*changes*/) const { return {}; }
};

// For a single namenode: the store's own write-ahead log.
class LocalJournal : public Journal {
 public:
  explicit LocalJournal(Store& store) : store_(store) {}
  Result<void> Commit(Changes batch) override { return store_.Apply(batch); }

 private:
  Store& store_;
};

}  // namespace skep::namenode

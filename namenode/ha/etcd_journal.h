#pragma once

#include "namenode/ha/ledger.h"
#include "namenode/ha/term.h"
#include "namenode/ha/trimmer.h"
#include "namenode/store/journal.h"

namespace skep::namenode {

// The active namenode's journal, for one term. A batch is durable once etcd has its last chunk. Any failure ends the
// term, so that the next namenode finds out whether the batch was committed.
class EtcdJournal : public Journal {
 public:
  // `board` is the one that the term was won with, and `position` the store's.
  EtcdJournal(const Ledger& ledger, Term& term, Store& store, const Board& board, pb::JournalPosition position,
              std::string self, uint64_t limit);

  Result<void> Commit(Changes batch) override;
  Result<void> Admit(const Changes& changes) const override;

 private:
  Result<void> Append(Changes batch);
  Result<void> AppendChunk(const pb::JournalChunk& chunk);

  const Ledger& ledger_;
  Term& term_;
  Store& store_;
  const uint64_t limit_;
  pb::JournalPosition position_;
  pb::JournalHead head_;
  int64_t head_revision_;
  Trimmer trimmer_;
};

}  // namespace skep::namenode

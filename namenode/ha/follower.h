#pragma once

#include <optional>
#include <stop_token>

#include "common/identity.h"
#include "namenode/data_folder.h"
#include "namenode/ha/ledger.h"
#include "namenode/store/clock.h"

namespace skep::namenode {

// Brings a standby's database up to the journal's end. Use from one thread at a time.
// kFailedPrecondition means that the database and the journal do not belong together, which an operator must settle.
class Follower {
 public:
  // Only the `first` namenode formats a namespace, so that an empty folder never displaces one that holds data.
  Follower(const Ledger& ledger, DataFolder& folder, const Secret& secret, std::string self, bool first)
      : ledger_(ledger), folder_(folder), secret_(secret), self_(std::move(self)), first_(first) {}

  // Starts a journal from this database. If it followed one that etcd has lost: kNotFound, unless `force`.
  Result<void> Found(bool force);
  // Applies the batches up to the board's head, and returns the position there.
  // kOutOfRange if the journal does not have all that the database lacks.
  Result<pb::JournalPosition> Replay(const Board& board);
  // Swaps the database for a copy of the active namenode's.
  Result<void> TakeCheckpoint(const Board& board, const std::stop_token& stop);

 private:
  Result<pb::JournalPosition> PositionIn(const pb::JournalHead& head) const;
  Result<void> ReplaySome(pb::JournalPosition& position, uint64_t end);
  Result<void> ReportProgress(const Board& board, uint64_t offset);
  std::unexpected<Error> Mismatch(std::string_view what) const;

  const Ledger& ledger_;
  DataFolder& folder_;
  const Secret& secret_;
  const std::string self_;
  const bool first_;
  Clock::time_point next_report_;
};

}  // namespace skep::namenode

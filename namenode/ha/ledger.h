#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "namenode/etcd/client.h"
#include "namenode/etcd/txn_builder.h"
#include "namenode/ha/journal.pb.h"

namespace skep::namenode {

inline constexpr uint32_t kJournalFormat = 1;
// For a small call to etcd. After it, the next member is tried.
inline constexpr std::chrono::milliseconds kEtcdTimeout = std::chrono::seconds(1);

// All that etcd holds besides the journal's chunks, at one moment.
struct Board {
  std::optional<pb::JournalHead> head;  // Nothing if there is no journal.
  int64_t head_revision = 0;
  uint64_t start = 0;  // What lies before it is trimmed.
  std::optional<pb::Candidate> active;
  int64_t term = 0;  // The revision at which `active` was elected.
  std::optional<pb::Candidate> successor;
  std::map<std::string, uint64_t> needs;  // By candidate: the offset from which it needs the journal.
};

// One cluster's keys in etcd. Thread-safe.
class Ledger {
 public:
  Ledger(etcd::Client& etcd, std::string_view cluster_id) : etcd_(etcd), prefix_(Format("/skep/{}/", cluster_id)) {}

  std::string HeadKey() const { return BoardKey("head"); }
  std::string StartKey() const { return BoardKey("start"); }
  std::string ActiveKey() const { return BoardKey("active"); }
  std::string SuccessorKey() const { return BoardKey("successor"); }
  std::string ResignedKey() const { return BoardKey("resigned"); }
  std::string NeedKey(std::string_view candidate) const { return BoardKey(Format("needs/{}", candidate)); }
  std::string ChunkKey(uint64_t offset) const { return Format("{}journal/{:016x}", prefix_, offset); }

  etcd::Client& etcd() const { return etcd_; }
  Result<etcd::TxnReply> Run(const etcd::TxnBuilder& builder, std::chrono::milliseconds timeout = kEtcdTimeout) const {
    return etcd_.Run(builder.txn(), timeout);
  }

  Result<Board> Read() const;
  // Creates the journal that starts at `position`, unless there is a journal.
  Result<void> Found(const pb::JournalPosition& position) const;
  // Keeps the journal from being trimmed past `offset`, as long as it stays within its limit.
  Result<void> Need(std::string_view candidate, uint64_t offset) const;
  // Asks the active namenode to resign, and the other standbys to stand back, for a few seconds.
  Result<void> Nominate(const pb::Candidate& successor) const;

 private:
  std::string BoardKey(std::string_view name) const { return Format("{}board/{}", prefix_, name); }
  Result<void> Enter(const etcd::KeyValue& item, Board& board) const;

  etcd::Client& etcd_;
  const std::string prefix_;
};

std::string EncodeOffset(uint64_t offset);

}  // namespace skep::namenode

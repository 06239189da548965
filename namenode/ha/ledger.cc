#include "namenode/ha/ledger.h"

namespace skep::namenode {
namespace {

constexpr std::chrono::seconds kNominationLife(5);

Result<void> ParseItem(const etcd::KeyValue& item, google::protobuf::MessageLite& message) {
  if (message.ParseFromString(item.value())) return {};
  return Fail(Code::kCorrupt, "the value of {} in etcd is malformed", item.key());
}

Result<uint64_t> ParseOffset(const etcd::KeyValue& item) {
  pb::JournalOffset value;
  TRY(ParseItem(item, value));
  return value.offset();
}

}  // namespace

std::string EncodeOffset(uint64_t offset) {
  pb::JournalOffset value;
  value.set_offset(offset);
  return value.SerializeAsString();
}

Result<Board> Ledger::Read() const {
  TRY_ASSIGN(const etcd::RangeReply found, etcd_.Get(BoardKey(""), BoardKey("~"), kEtcdTimeout));
  Board board;
  for (const etcd::KeyValue& item : found.items()) TRY(Enter(item, board));
  if (board.head && board.head->format() > kJournalFormat) {
    return Fail(Code::kUnsupported, "the journal has format {}, from a newer Skep; this one reads up to format {}",
                board.head->format(), kJournalFormat);
  }
  return board;
}

Result<void> Ledger::Enter(const etcd::KeyValue& item, Board& board) const {
  if (item.key() == HeadKey()) {
    board.head_revision = item.mod_revision();
    return ParseItem(item, board.head.emplace());
  }
  if (item.key() == ActiveKey()) {
    board.term = item.create_revision();
    return ParseItem(item, board.active.emplace());
  }
  if (item.key() == SuccessorKey()) return ParseItem(item, board.successor.emplace());
  if (item.key() == StartKey()) {
    TRY_ASSIGN(board.start, ParseOffset(item));
  } else if (const std::string prefix = NeedKey(""); item.key().starts_with(prefix)) {
    TRY_ASSIGN(board.needs[item.key().substr(prefix.size())], ParseOffset(item));
  }
  return {};
}

Result<void> Ledger::Found(const pb::JournalPosition& position) const {
  pb::JournalHead head;
  head.set_format(kJournalFormat);
  head.set_journal(position.journal());
  head.set_committed(position.offset());
  head.set_written(position.offset());
  *head.mutable_origin() = position.founding();
  TRY(Run(etcd::TxnBuilder()
              .IfCreatedAt(HeadKey(), 0)
              .Put(HeadKey(), head.SerializeAsString())
              .Put(StartKey(), EncodeOffset(position.offset()))));
  return {};
}

Result<void> Ledger::Need(std::string_view candidate, uint64_t offset) const {
  TRY(Run(etcd::TxnBuilder().Put(NeedKey(candidate), EncodeOffset(offset))));
  return {};
}

Result<void> Ledger::Nominate(const pb::Candidate& successor) const {
  TRY_ASSIGN(const int64_t lease, etcd_.GrantLease(kNominationLife, kEtcdTimeout));
  TRY(Run(etcd::TxnBuilder().Put(SuccessorKey(), successor.SerializeAsString(), lease)));
  return {};
}

}  // namespace skep::namenode

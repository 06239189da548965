#include "gateway/metastore/partitions.h"

#include "common/text.h"
#include "gateway/metastore/definitions.h"
#include "gateway/metastore/partition_filter.h"
#include "gateway/metastore/statistics.h"
#include "gateway/metastore/tables.h"
#include "warehouse/ops/partitions.h"

namespace skep::gateway::metastore {
namespace {

using warehouse::Change;
using warehouse::Partition;
using warehouse::Snapshot;

// Some of a table's partitions, and the snapshot that they are from.
struct Chosen {
  Snapshot snapshot;
  pb::Table table;
  std::vector<Partition> partitions;
};

using Chooser = std::function<Result<std::vector<Partition>>(Snapshot&, const pb::Table&)>;

Result<Chosen> Choose(const Caller& caller, std::string_view database, std::string_view name, int16_t limit,
                      const Chooser& chooser) {
  TRY_ASSIGN(Snapshot snapshot, caller.Look());
  TRY_ASSIGN(pb::Table table, FindTable(snapshot, database, name));
  std::vector<Partition> partitions;
  if (!table.partition_keys().empty()) {
    TRY_ASSIGN(partitions, chooser(snapshot, table));
  }
  if (limit > 0 && std::ssize(partitions) > limit) partitions.erase(partitions.begin() + limit, partitions.end());
  return Chosen{std::move(snapshot), std::move(table), std::move(partitions)};
}

Chooser ByValues(const Names& values) {
  return [&values](Snapshot& snapshot, const pb::Table& table) -> Result<std::vector<Partition>> {
    TRY_ASSIGN(const std::vector<warehouse::Column> keys, warehouse::TypedColumns(table.partition_keys()));
    if (values.size() > keys.size()) return std::unexpected(PartitionNameOf(table, values).error());
    warehouse::PartitionValues wanted;
    for (const std::string& value : values) {
      const auto normalized = warehouse::NormalizePartitionValue(value, keys[wanted.size()].type);
      if (!normalized) return {};
      wanted.push_back(*normalized);
    }
    const auto leading = std::span(wanted).first(std::ranges::find(values, "") - values.begin());
    TRY_ASSIGN(std::vector<Partition> partitions, snapshot.Partitions(table, leading));
    for (size_t i = leading.size(); i < values.size(); ++i) {
      if (values[i].empty()) continue;
      std::erase_if(partitions, [&](const Partition& partition) { return partition.values[i] != wanted[i]; });
    }
    return partitions;
  };
}

Chooser ByFilter(std::string_view text) {
  return [text](Snapshot& snapshot, const pb::Table& table) -> Result<std::vector<Partition>> {
    TRY_ASSIGN(const PartitionFilter filter, PartitionFilter::Parse(text, table));
    TRY_ASSIGN(std::vector<Partition> partitions, snapshot.Partitions(table, filter.Leading()));
    std::erase_if(partitions, [&](const Partition& partition) { return !filter.Matches(partition.values); });
    return partitions;
  };
}

Result<Partitions> ShowChosen(const Caller& caller, Result<Chosen> chosen) {
  if (!chosen) return std::unexpected(chosen.error());
  TRY_ASSIGN(std::vector<hms::Parameters> counts, CountsOf(chosen->snapshot, chosen->table, chosen->partitions));
  Partitions shown;
  shown.reserve(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    shown.emplace_back(ShowPartition(caller, chosen->table, chosen->partitions[i])).parameters.merge(counts[i]);
  }
  return shown;
}

template <typename Key>
Result<Partition> FindPartition(Snapshot& snapshot, const pb::Table& table, const Key& key) {
  TRY_ASSIGN(const std::string name, PartitionNameOf(table, key));
  TRY_ASSIGN(auto found, snapshot.FindPartitions(table, std::span(&name, 1)));
  if (found.front()) return *std::move(found.front());
  return Fail(Code::kNotFound, "{} does not exist", warehouse::Describe(table, name));
}

Result<Names> NamesOfSent(const pb::Table& table, const Partitions& sent) {
  Names names;
  for (const hms::Partition& partition : sent) {
    if (DatabaseName(partition.database) != table.database() || ToLower(partition.table) != table.name()) {
      return Fail(Code::kInvalidArgument, "the partitions must all be of {}", warehouse::Describe(table));
    }
    TRY_ASSIGN(names.emplace_back(), PartitionNameOf(table, partition.values));
  }
  return names;
}

}  // namespace

Result<std::vector<Partition>> FindNamedPartitions(Snapshot& snapshot, const pb::Table& table, const Names& names) {
  std::set<std::string> unique;
  for (const std::string& sent : names) {
    if (Result<std::string> name = PartitionNameOf(table, sent)) unique.insert(*std::move(name));
  }
  TRY_ASSIGN(auto found, snapshot.FindPartitions(table, Names(unique.begin(), unique.end())));
  std::vector<Partition> partitions;
  for (std::optional<Partition>& partition : found) {
    if (partition) partitions.push_back(*std::move(partition));
  }
  return partitions;
}

Result<Partitions> GetPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                 int16_t limit) {
  return GetMatchingPartitions(caller, database, table, {}, limit);
}

Result<Partitions> GetMatchingPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                         const Names& values, int16_t limit) {
  return ShowChosen(caller, Choose(caller, database, table, limit, ByValues(values)));
}

Result<Names> GetPartitionNames(const Caller& caller, const std::string& database, const std::string& table,
                                int16_t limit) {
  return GetMatchingPartitionNames(caller, database, table, {}, limit);
}

Result<Names> GetMatchingPartitionNames(const Caller& caller, const std::string& database, const std::string& table,
                                        const Names& values, int16_t limit) {
  TRY_ASSIGN(const Chosen chosen, Choose(caller, database, table, limit, ByValues(values)));
  Names names(chosen.partitions.size());
  std::ranges::transform(chosen.partitions, names.begin(), &Partition::name);
  return names;
}

Result<Partitions> FilterPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                    const std::string& filter, int16_t limit) {
  return ShowChosen(caller, Choose(caller, database, table, limit, ByFilter(filter)));
}

Result<int32_t> CountPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                const std::string& filter) {
  TRY_ASSIGN(const Chosen chosen, Choose(caller, database, table, 0, ByFilter(filter)));
  return static_cast<int32_t>(chosen.partitions.size());
}

Result<Partitions> GetNamedPartitions(const Caller& caller, const std::string& database, const std::string& table,
                                      const Names& names) {
  return ShowChosen(caller, Choose(caller, database, table, 0, std::bind_back(FindNamedPartitions, std::cref(names))));
}

template <typename Key>
Result<hms::Partition> GetPartition(const Caller& caller, const std::string& database, const std::string& table,
                                    const Key& key) {
  TRY_ASSIGN(Snapshot snapshot, caller.Look());
  TRY_ASSIGN(pb::Table found, FindTable(snapshot, database, table));
  TRY_ASSIGN(Partition partition, FindPartition(snapshot, found, key));
  TRY_ASSIGN(Partitions shown,
             ShowChosen(caller, Chosen{std::move(snapshot), std::move(found), {std::move(partition)}}));
  return std::move(shown.front());
}

template <typename Key>
Result<bool> DropPartition(const Caller& caller, const std::string& database, const std::string& table, const Key& key,
                           bool delete_data, const hms::Context& context) {
  TRY(caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table found, FindTable(change.snapshot(), database, table));
    TRY_ASSIGN(const Partition partition, FindPartition(change.snapshot(), found, key));
    return warehouse::DropPartitions(change, ForDropping(found, delete_data), {&partition, 1}, AsksToPurge(context));
  }));
  return true;
}

template Result<hms::Partition> GetPartition(const Caller&, const std::string&, const std::string&, const Names&);
template Result<hms::Partition> GetPartition(const Caller&, const std::string&, const std::string&, const std::string&);
template Result<bool> DropPartition(const Caller&, const std::string&, const std::string&, const Names&, bool,
                                    const hms::Context&);
template Result<bool> DropPartition(const Caller&, const std::string&, const std::string&, const std::string&, bool,
                                    const hms::Context&);

Result<hms::PartitionsReply> DropRequestedPartitions(const Caller& caller, const hms::DropPartitionsRequest& request) {
  if (!request.choice.__isset.names) {
    return Fail(Code::kUnsupported, "partitions are dropped by name, and not by a Java expression");
  }
  hms::PartitionsReply reply;
  TRY(caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table table, FindTable(change.snapshot(), request.database, request.table));
    TRY_ASSIGN(const auto partitions, FindNamedPartitions(change.snapshot(), table, request.choice.names));
    if (!request.if_exists && partitions.size() < request.choice.names.size()) {
      for (const std::string& name : request.choice.names) TRY(FindPartition(change.snapshot(), table, name));
    }
    reply.partitions.clear();
    for (const Partition& partition : partitions) reply.partitions.push_back(ShowPartition(caller, table, partition));
    if (partitions.empty()) return {};
    return warehouse::DropPartitions(change, ForDropping(table, request.delete_data), partitions,
                                     AsksToPurge(request.context));
  }));
  return reply;
}

Result<hms::PartitionsReply> AddRequestedPartitions(const Caller& caller, const hms::AddPartitionsRequest& request) {
  hms::PartitionsReply reply;
  if (request.partitions.empty()) return reply;
  TRY(caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table table, FindTable(change.snapshot(), request.database, request.table));
    TRY_ASSIGN(const Names names, NamesOfSent(table, request.partitions));
    TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(table, names));
    std::vector<warehouse::NewPartition> added;
    reply.partitions.clear();
    for (size_t i = 0; i < names.size(); ++i) {
      TRY_ASSIGN(Partition partition, warehouse::MakePartition(table, names[i], warehouse::NewPartitionRecord(table)));
      TRY(ApplyPartition(caller, table, request.partitions[i], partition));
      if (!existing[i]) reply.partitions.push_back(ShowPartition(caller, table, partition));
      added.push_back({names[i], partition.location, std::move(partition.record)});
    }
    return warehouse::AddPartitions(change, table, added, request.if_not_exists);
  }));
  return reply;
}

Result<int32_t> AddPartitions(const Caller& caller, const Partitions& sent) {
  if (sent.empty()) return 0;
  hms::AddPartitionsRequest request;
  request.database = sent.front().database;
  request.table = sent.front().table;
  request.partitions = sent;
  TRY(AddRequestedPartitions(caller, request));
  return static_cast<int32_t>(sent.size());
}

Result<hms::Partition> AddPartition(const Caller& caller, const hms::Partition& sent) {
  TRY(AddPartitions(caller, {sent}));
  return GetPartition(caller, sent.database, sent.table, sent.values);
}

Result<void> AlterPartitions(const Caller& caller, const std::string& database, const std::string& table,
                             const Partitions& sent) {
  return caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table found, FindTable(change.snapshot(), database, table));
    TRY_ASSIGN(const Names names, NamesOfSent(found, sent));
    TRY_ASSIGN(const auto existing, change.snapshot().FindPartitions(found, names));
    std::set<std::string_view> seen;
    for (size_t i = 0; i < sent.size(); ++i) {
      if (!existing[i]) return Fail(Code::kNotFound, "{} does not exist", warehouse::Describe(found, names[i]));
      if (!seen.insert(names[i]).second) return Fail(Code::kInvalidArgument, "partition {} is named twice", names[i]);
      Partition after = *existing[i];
      TRY(ApplyPartition(caller, found, sent[i], after));
      TRY(warehouse::UpdatePartition(change, found, *existing[i], after, warehouse::Formats::kAny));
      if (after.location == existing[i]->location) TRY(RecordRowCount(change, found, names[i], sent[i].parameters));
    }
    return {};
  });
}

Result<void> AlterPartition(const Caller& caller, const std::string& database, const std::string& table,
                            const hms::Partition& sent) {
  return AlterPartitions(caller, database, table, {sent});
}

Result<void> RenamePartition(const Caller& caller, const std::string& database, const std::string& table,
                             const Names& values, const hms::Partition& sent) {
  return caller.Commit([&](Change& change) -> Result<void> {
    TRY_ASSIGN(const pb::Table found, FindTable(change.snapshot(), database, table));
    TRY_ASSIGN(const Partition partition, FindPartition(change.snapshot(), found, values));
    TRY_ASSIGN(const std::string name, PartitionNameOf(found, sent.values));
    return warehouse::MovePartition(change, found, partition, found, name);
  });
}

}  // namespace skep::gateway::metastore

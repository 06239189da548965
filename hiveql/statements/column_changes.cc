#include "hiveql/statements/column_changes.h"

#include <algorithm>

namespace skep::hiveql {
namespace {

using warehouse::Type;
using warehouse::TypeKind;

bool IsBinaryRc(const pb::StorageFormat& format) { return format.has_rc() && !format.rc().has_text(); }

bool MatchesByName(const pb::StorageFormat& format) {
  if (format.has_orc()) return !format.orc().by_position();
  if (format.has_parquet()) return !format.parquet().by_position();
  return format.has_avro() || format.text().has_json() || format.sequence().rows().has_json();
}

Result<bool> HasFiles(warehouse::Change& change, const pb::Table& table, bool (*is_wanted)(const pb::StorageFormat&)) {
  TRY_ASSIGN(const auto partitions, change.snapshot().Partitions(table));
  warehouse::PartitionFormats formats(table);
  std::vector<Path> folders;
  for (const warehouse::Partition& partition : partitions) {
    // A partition that cannot be read now must not stand in the way of the change that mends it.
    const auto format = formats.Of(partition.record.storage());
    if (format && is_wanted(**format)) folders.push_back(partition.location);
  }
  TRY_ASSIGN(const auto seen, change.snapshot().Stat(folders));
  return std::ranges::any_of(seen, [](const pb::FolderListing& folder) { return folder.status().usage().files() > 0; });
}

bool HasSameBinaryForm(const Type& written, const Type& read) {
  const auto is_varint = [](const Type& type) {
    return type.kind() == TypeKind::kInt || type.kind() == TypeKind::kBigInt;
  };
  if (is_varint(written) && is_varint(read)) return true;
  // STRING alone has a mark for the empty value.
  if (written.IsString() && written.kind() != TypeKind::kString) return read.IsString();
  if (written.kind() != read.kind() || written.IsUnion() != read.IsUnion() ||
      written.fields().size() > read.fields().size())
    return false;
  for (size_t i = 0; i < written.fields().size(); ++i) {
    if (!HasSameBinaryForm(written.fields()[i].type, read.fields()[i].type)) return false;
  }
  return true;
}

// Leaves out the options that only writers heed.
Result<std::string> ReadingOf(const pb::Table& table, const pb::TableStorage& storage) {
  TRY_ASSIGN(const pb::StorageFormat format, warehouse::FormatOf(table, storage));
  if (format.has_orc() || format.has_parquet()) return std::string(MatchesByName(format) ? "name" : "position");
  return format.SerializeAsString();
}

}  // namespace

Result<void> RequireReadableTypes(warehouse::Change& change, const pb::Table& before, const pb::Table& after) {
  TRY_ASSIGN(const auto written, warehouse::TypedColumns(before.columns()));
  TRY_ASSIGN(const auto read, warehouse::TypedColumns(after.columns()));
  const auto [was, is] =
      std::ranges::mismatch(written, read, HasSameBinaryForm, &warehouse::Column::type, &warehouse::Column::type);
  if (was == written.end() || is == read.end()) return {};
  TRY_ASSIGN(const bool affected, HasFiles(change, before, IsBinaryRc));
  if (!affected) return {};
  return Fail(
      Code::kFailedPrecondition,
      "{} has binary RCFiles, whose {} values in the place of column {} cannot be read as {}; copy the rows to "
      "a new table, or if the old type was wrong, SET hive.metastore.disallow.incompatible.col.type.changes=false",
      warehouse::Describe(before), was->type.ToString(), is->name, is->type.ToString());
}

Result<void> NoteRenamedColumn(warehouse::Change& change, const pb::Table& table, std::string_view from,
                               std::string_view to) {
  if (from == to) return {};
  TRY_ASSIGN(const bool affected, HasFiles(change, table, MatchesByName));
  if (affected) {
    change.Notice(
        Format("the files of {0} are matched with columns by name, so {2} is NULL in those that call it {1}; to keep "
               "the values, change the name back and copy the rows to a new table",
               warehouse::Describe(table), from, to));
  }
  return {};
}

Result<void> RequireSameReading(const warehouse::Partition& partition, const pb::Table& from, const pb::Table& to) {
  TRY_ASSIGN(const std::string before, ReadingOf(from, partition.record.storage()));
  TRY_ASSIGN(const std::string after, ReadingOf(to, partition.record.storage()));
  if (before == after) return {};
  return Fail(
      Code::kFailedPrecondition,
      "{} would read other rows from {}; give both tables the same TBLPROPERTIES, such as skip.header.line.count",
      warehouse::Describe(to), warehouse::Describe(from, partition.name));
}

}  // namespace skep::hiveql

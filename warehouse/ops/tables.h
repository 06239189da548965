#pragma once

#include <span>
#include <string>

#include "common/result.h"
#include "warehouse/catalog/catalog.pb.h"
#include "warehouse/commit/change.h"
#include "warehouse/ops/deliver.h"

// Tables and views. Those passed in as existing are from the change's snapshot. CreateTable and UpdateTable also take
// a temporary table, and write no record of it.
namespace skep::warehouse {

// `table` has been through CompleteDefinition. Gives it an id and an owner and, if it has none, a location in its
// database's folder. A folder that exists is adopted with its files, unless `must_be_empty`.
Result<void> CreateTable(Change& change, pb::Table& table, bool must_be_empty);
// Its first files, for CREATE TABLE AS. A table that has partition keys gets them in the new `partition`.
Result<void> FillNewTable(Change& change, const pb::Table& table, std::span<const NewFile> files,
                          const std::string& partition = {});

// Anything but the name, the id and the partition keys may differ. No files move: after a change of location, the
// partitions stay where they are.
Result<void> UpdateTable(Change& change, const pb::Table& before, const pb::Table& after);

// Takes Spark's statistics, and nothing else, from `properties`. Whoever may write the files may do this.
Result<void> UpdateSparkStatistics(Change& change, const pb::Table& before, const Properties& properties);

// A managed table at its default location takes its folder along, unless something else points there.
Result<void> RenameTable(Change& change, const pb::Table& table, const std::string& database, const std::string& name);

// Files that the table owns go to the trash, or with `purge` are deleted. Those that anything else points to stay.
Result<void> DropTable(Change& change, const pb::Table& table, bool purge);

}  // namespace skep::warehouse

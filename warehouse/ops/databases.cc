#include "warehouse/ops/databases.h"

#include <algorithm>
#include <set>

#include "client/file_system.h"
#include "warehouse/catalog/definition.h"
#include "warehouse/catalog/functions.h"
#include "warehouse/catalog/records.h"
#include "warehouse/commit/ownership.h"
#include "warehouse/ops/folders.h"
#include "warehouse/ops/functions.h"
#include "warehouse/ops/tables.h"

namespace skep::warehouse {
namespace {

Result<void> ClaimFolder(Change& change, const pb::Database& database) {
  TRY_ASSIGN(const Path location, Path::Parse(database.location()));
  TRY(AdoptFolder(change, location, kWrite + kEnter));
  return change.claims().Add(location, ClaimOf(database));
}

}  // namespace

std::string DefaultDatabaseFolder(std::string_view name) { return Format("{}/{}.db", kWarehouseFolder, name); }

Result<void> CreateDatabase(Change& change, pb::Database database) {
  TRY(CheckCatalogName(database.name()));
  TRY_ASSIGN(const auto existing, change.snapshot().FindDatabase(database.name()));
  if (existing) return Fail(Code::kAlreadyExists, "database {} already exists", database.name());
  if (database.location().empty()) {
    TRY_ASSIGN(const Path folder, Path::Parse(DefaultDatabaseFolder(database.name())));
    TRY(RequireNotForestalled(change, folder));
    database.set_location(folder.str());
  }
  database.set_owner(change.cluster().user());
  TRY(ClaimFolder(change, database));
  change.Put(DatabaseKey(database.name()), database);
  return {};
}

Result<void> UpdateDatabase(Change& change, const pb::Database& before, const pb::Database& after) {
  TRY(RequireOwner(change, before));
  if (after.location() != before.location()) {
    TRY_ASSIGN(const Path old_location, Path::Parse(before.location()));
    TRY(change.claims().Remove(old_location, ClaimOf(before)));
    TRY(ClaimFolder(change, after));
  }
  change.Put(DatabaseKey(after.name()), after);
  return {};
}

Result<void> DropDatabase(Change& change, const pb::Database& database, bool cascade) {
  if (database.name() == kDefaultDatabase)
    return Fail(Code::kInvalidArgument, "the default database cannot be dropped");
  TRY(RequireOwner(change, database));
  TRY_ASSIGN(const auto names, change.snapshot().TableNames(database.name()));
  if (!cascade && !names.empty()) {
    return Fail(Code::kNotEmpty, "database {} is not empty: it has the table {}; CASCADE drops its tables too",
                database.name(), names.front());
  }
  TRY_ASSIGN(const auto functions, ListFunctions(change.snapshot(), database.name()));
  if (!cascade && !functions.empty()) {
    return Fail(Code::kNotEmpty, "database {} is not empty: it has the function {}; CASCADE drops its functions too",
                database.name(), functions.front().name());
  }
  for (const pb::Function& function : functions) TRY(DropFunction(change, function));
  TRY_ASSIGN(const Path location, Path::Parse(database.location()));
  TRY(change.claims().Load(location));
  std::set<uint64_t> dropped;
  for (const std::string& name : names) {
    TRY_ASSIGN(const pb::Table table, change.snapshot().GetTable(database.name(), name));
    TRY(DropTable(change, table, /*purge=*/false));
    dropped.insert(table.id());
  }
  change.Delete(DatabaseKey(database.name()));
  TRY(change.claims().Remove(location, ClaimOf(database)));

  TRY_ASSIGN(const auto claims, change.claims().Overlapping(location));
  const bool shared = std::ranges::any_of(claims, [&](const PlacedClaim& placed) {
    return location.Contains(placed.folder) && placed.claim.database() != database.name() &&
           !dropped.contains(placed.claim.table());
  });
  if (shared || IsCommonFolder(location)) return {};
  return change.RemoveIfEmptied(std::span(&location, 1));
}

}  // namespace skep::warehouse

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/path.h"
#include "common/result.h"
#include "warehouse/commit/change.h"

namespace skep::warehouse {

// The folder that a user means by a LOCATION.
Result<Path> ResolveFolder(const FileSystem& cluster, std::string_view text);

// Makes sure that there is a folder at `location` for a database, table or partition to point at. The user needs
// `access` to one that exists. `seen` is its listing in the change's snapshot.
Result<void> AdoptFolder(Change& change, const Path& location, const pb::FolderListing& seen, uint32_t access,
                         std::optional<uint32_t> mode = {});
Result<void> AdoptFolder(Change& change, const Path& location, uint32_t access);

// For a location that the user did not name. In a sticky folder, such as the warehouse's, anyone can make it first,
// and as its owner could then read and replace whatever goes in.
Result<void> RequireNotForestalled(Change& change, const Path& location);

// What it takes to point the table at a folder. Whoever may later have its files dropped must be able to write there.
uint32_t AccessNeededBy(const pb::Table& table);

// A partition's new folder is as open or as private as its table's.
Result<std::optional<uint32_t>> PartitionFolderMode(Change& change, const pb::Table& table);

// Moves a folder, if it exists, to a path that must be free.
Result<void> MoveFolder(Change& change, const Path& from, const Path& to, std::optional<uint32_t> parent_mode = {});

// Sends each of a table's `folders` to the trash, or gives notice of the reason to keep it.
Result<void> DiscardFolders(Change& change, const pb::Table& table, std::vector<Path> folders, bool purge,
                            const std::function<Result<std::optional<std::string>>(const Path&)>& reason_to_keep);

}  // namespace skep::warehouse

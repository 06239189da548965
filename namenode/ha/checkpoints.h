// How a namenode that the journal cannot bring up to date gets a copy of the active one's database.
#pragma once

#include <filesystem>
#include <stop_token>

#include "common/rpc/channel.h"
#include "common/rpc/server.h"
#include "namenode/data_folder.h"

namespace skep::namenode {

// Each checkpoint is made of hard links in the data folder, and removed when its connection ends.
void HandleCheckpoints(rpc::Server& server, const DataFolder& data);

// Replaces `folder` with a whole database, synced.
Result<void> FetchCheckpoint(const rpc::Endpoint& active, const std::filesystem::path& folder,
                             const std::stop_token& stop);

}  // namespace skep::namenode

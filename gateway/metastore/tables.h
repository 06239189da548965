// The calls about tables and views.
#pragma once

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

// An empty `type` is any.
Result<Names> GetTableNames(const Caller& caller, const std::string& database, const std::string& pattern,
                            const std::string& type);
Result<std::vector<hms::TableSummary>> GetTableSummaries(const Caller& caller, const std::string& databases,
                                                         const std::string& pattern, const Names& types);
Result<hms::Table> GetTable(const Caller& caller, const std::string& database, const std::string& name);
Result<hms::TableReply> GetRequestedTable(const Caller& caller, const hms::TableRequest& request);
// These two leave out the tables that do not exist.
Result<std::vector<hms::Table>> GetTables(const Caller& caller, const std::string& database, const Names& names);
Result<hms::TablesReply> GetRequestedTables(const Caller& caller, const hms::TablesRequest& request);
Result<std::vector<hms::Column>> GetFields(const Caller& caller, const std::string& database, const std::string& name);
// With the partition keys.
Result<std::vector<hms::Column>> GetSchema(const Caller& caller, const std::string& database, const std::string& name);

Result<void> CreateTable(const Caller& caller, const hms::Table& sent);
Result<void> AlterTable(const Caller& caller, const std::string& database, const std::string& name,
                        const hms::Table& sent);
Result<void> DropTable(const Caller& caller, const std::string& database, const std::string& name, bool delete_data,
                       const hms::Context& context);

// The table as a drop should see it: one that owns no files, unless they are to go.
pb::Table ForDropping(pb::Table table, bool delete_data);
bool AsksToPurge(const hms::Context& context);

}  // namespace skep::gateway::metastore

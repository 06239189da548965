// The calls about databases and their functions.
#pragma once

#include "gateway/metastore/caller.h"

namespace skep::gateway::metastore {

Result<Names> GetDatabases(const Caller& caller, const std::string& pattern);
Result<hms::Database> GetDatabase(const Caller& caller, const std::string& name);
Result<void> CreateDatabase(const Caller& caller, const hms::Database& sent);
Result<void> AlterDatabase(const Caller& caller, const std::string& name, const hms::Database& sent);
Result<void> DropDatabase(const Caller& caller, const std::string& name, bool delete_data, bool cascade);

// Only Java functions are shown: other engines cannot call Skep's own.
Result<hms::FunctionsReply> GetAllFunctions(const Caller& caller);
Result<Names> GetFunctions(const Caller& caller, const std::string& database, const std::string& pattern);
Result<hms::Function> GetFunction(const Caller& caller, const std::string& database, const std::string& name);
Result<void> CreateFunction(const Caller& caller, const hms::Function& sent);
Result<void> AlterFunction(const Caller& caller, const std::string& database, const std::string& name,
                           const hms::Function& sent);
Result<void> DropFunction(const Caller& caller, const std::string& database, const std::string& name);

}  // namespace skep::gateway::metastore

// The results of java.sql.DatabaseMetaData's calls, with the columns that JDBC prescribes.
#pragma once

#include <memory>

#include "gateway/hive2/hive2_types.h"
#include "gateway/sql/statement.h"

namespace skep {
class FileSystem;
}

namespace skep::gateway::jdbc {

using Listing = Result<std::shared_ptr<SqlStatement>>;

Listing Catalogs(FileSystem& fs, const hs2::SessionRequest& request);
Listing Schemas(FileSystem& fs, const hs2::SessionRequest& request);
Listing TableTypes(FileSystem& fs, const hs2::SessionRequest& request);
Listing Tables(FileSystem& fs, const hs2::TablesRequest& request);
Listing Columns(FileSystem& fs, const hs2::SessionRequest& request);
Listing Functions(FileSystem& fs, const hs2::SessionRequest& request);
Listing TypeInfo(FileSystem& fs, const hs2::SessionRequest& request);
Listing PrimaryKeys(FileSystem& fs, const hs2::SessionRequest& request);
Listing ForeignKeys(FileSystem& fs, const hs2::CrossReferenceRequest& request);

}  // namespace skep::gateway::jdbc

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "client/commands/fs_shell.h"
#include "ingest/connectors/database.h"
#include "ingest/protocol/ingest.pb.h"
#include "shell/sql/remote_session.h"
#include "shell/sqoop/arguments.h"

namespace skep::sqoop {

// What every tool works with.
struct Invocation {
  // Reads the URL and the password. The arguments must outlive the result.
  static Result<Invocation> Prepare(const Arguments& arguments, const CommandEnvironment& environment);

  // A line on the error stream.
  void Remark(std::string_view text) const;
  // Call it once every option that matters has been asked for.
  void RemarkOnUnused() const;
  // Runs the worker's half of a transfer.
  Result<void> RunJob(const pb::IngestRequest& request,
                      const std::function<Result<void>(pb::StatementStep&, FileSystem&)>& handle) const;

  const Arguments& arguments;
  const CommandEnvironment& environment;
  ingest::JdbcUrl url;
};

// The quoted name of `table`, or of `schema.table` if no table has that whole name.
Result<std::string> QuoteTable(ingest::Database& database, const std::string& table);

// The one that has this name, or failing that has it in another letter case. Null if there is none.
const ingest::DatabaseColumn* FindColumn(const ingest::DatabaseColumns& columns, std::string_view name);
Result<ingest::DatabaseColumn> RequireColumn(const ingest::DatabaseColumns& columns, std::string_view name);

// `database.table`, from the options that name them. Absent if `table` is.
std::optional<std::string> QualifiedTable(const std::optional<std::string>& database,
                                          const std::optional<std::string>& table);

}  // namespace skep::sqoop

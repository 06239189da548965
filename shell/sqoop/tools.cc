#include "shell/sqoop/tools.h"

#include <array>

#include "client/commands/console.h"
#include "common/fd.h"
#include "common/text.h"
#include "shell/sqoop/export_tool.h"
#include "shell/sqoop/import_tool.h"

namespace skep::sqoop {
namespace {

constexpr std::string_view kUsage = R"(Usage: skep sqoop TOOL --connect URL [OPTIONS]

Moves rows between the cluster and MySQL, MariaDB, PostgreSQL or SQLite, with Sqoop's options. An import or an
export that fails changes nothing.

Tools:
  import, import-all-tables, create-hive-table, export, list-tables, list-databases, eval

For all:
  --connect URL              jdbc:mysql://HOST/DB, jdbc:mariadb:, jdbc:postgresql: or jdbc:sqlite:FILE
  --username NAME
  --password-file PATH       on the cluster, or file:PATH; or -P to be asked, or --password TEXT
  --options-file FILE        more words, one a line

For import:
  --table NAME               with --columns A,B and --where CONDITION
  --query SQL                which has $CONDITIONS in its WHERE clause
  -m N, --split-by COLUMN    parts that are read at once; by default 4, by the primary key
  --target-dir PATH          or --warehouse-dir PATH; with --append or --delete-target-dir if it exists
  --as-parquetfile           or text, which -z and --compression-codec NAME compress
  --hive-import              with --hive-table, --hive-database, --hive-overwrite, --create-hive-table,
                             --hive-partition-key, --hive-partition-value and --map-column-hive COLUMN=TYPE
  --incremental append       with --check-column COLUMN and --last-value VALUE

For export:
  --table NAME               with --columns A,B
  --export-dir PATH          text, Parquet or ORC; or --hcatalog-table NAME for a Hive table
  --update-key A,B           with --update-mode updateonly or allowinsert

For text, and with input- before each for an export:
  --fields-terminated-by C, --lines-terminated-by C, --escaped-by C, --enclosed-by C,
  --optionally-enclosed-by C, --null-string TEXT, --null-non-string TEXT

Example:
  skep sqoop import --connect jdbc:mysql://localhost/shop --username ada -P --table orders --hive-import
)";

Result<void> Import(const Invocation& invocation) {
  TRY(invocation.arguments.RefuseBoth("table", "query"));
  if (!invocation.arguments.Has("query")) TRY(invocation.arguments.Require("table"));
  return ImportRows(invocation, invocation.arguments.Find("table"), /*only_define=*/false);
}

Result<void> CreateHiveTable(const Invocation& invocation) {
  TRY_ASSIGN(const std::string table, invocation.arguments.Require("table"));
  return ImportRows(invocation, table, /*only_define=*/true);
}

Result<void> ImportAllTables(const Invocation& invocation) {
  for (const char* name : {"table", "query", "target-dir", "hive-table", "hcatalog-table"}) {
    if (invocation.arguments.Has(name)) return Fail(Code::kInvalidArgument, "import-all-tables takes no --{}", name);
  }
  TRY_ASSIGN(const auto database, ingest::Database::Connect(invocation.url, /*to_write=*/false));
  TRY_ASSIGN(const auto tables, database->Values(database->TablesQuery()));
  const std::vector<std::string> excluded = invocation.arguments.List("exclude-tables");
  for (const std::optional<std::string>& table : tables) {
    if (std::ranges::contains(excluded, *table)) continue;
    invocation.Remark("Importing " + *table);
    TRY(WithContext(ImportRows(invocation, table, /*only_define=*/false), *table));
  }
  return {};
}

template <std::string (ingest::Database::*Query)() const>
Result<void> ListNames(const Invocation& invocation) {
  invocation.RemarkOnUnused();
  TRY_ASSIGN(const auto database, ingest::Database::Connect(invocation.url, /*to_write=*/false));
  TRY_ASSIGN(const auto names, database->Values((*database.*Query)()));
  std::string lines;
  for (const std::optional<std::string>& name : names) lines += name.value_or("") + '\n';
  return WriteAll(invocation.environment.output, lines);
}

// Prints a result in Sqoop's frame, which scripts take apart at its bars.
Result<void> Evaluate(const Invocation& invocation) {
  constexpr size_t kWidth = 20;
  TRY_ASSIGN(const std::string sql, invocation.arguments.Require("query"));
  invocation.RemarkOnUnused();
  TRY_ASSIGN(const auto database, ingest::Database::Connect(invocation.url, /*to_write=*/true));
  commands::Console console(invocation.environment.output, invocation.environment.errors);
  const auto print_row = [&](ingest::Row row) -> Result<void> {
    for (const ingest::Value& value : row) console.Print(Format("| {:<{}} ", value.value_or("(null)"), kWidth));
    console.Print("| \n");
    return console.broken() ? console.Flush() : Result<void>();
  };
  std::string rule;
  const auto print_header = [&](const ingest::DatabaseColumns& columns) {
    rule = std::string(((kWidth + 3) * columns.size()) + 1, '-') + '\n';
    std::vector<ingest::Value> names;
    for (const ingest::DatabaseColumn& column : columns) names.emplace_back(column.name);
    console.Print(rule);
    (void)print_row(names);
    console.Print(rule);
  };
  TRY_ASSIGN(const uint64_t changed, database->Run(sql, {print_header, print_row}));
  if (rule.empty()) invocation.Remark(Format("{} row(s) updated.", changed));
  return console.Flush(rule);
}

struct Tool {
  std::string_view name;
  Result<void> (*run)(const Invocation&);
};

constexpr auto kTools = std::to_array<Tool>({{"import", Import},
                                             {"import-all-tables", ImportAllTables},
                                             {"create-hive-table", CreateHiveTable},
                                             {"export", ExportRows},
                                             {"list-tables", ListNames<&ingest::Database::TablesQuery>},
                                             {"list-databases", ListNames<&ingest::Database::DatabasesQuery>},
                                             {"eval", Evaluate}});

constexpr auto kOtherTools =
    std::to_array<std::string_view>({"codegen", "import-mainframe", "job", "merge", "metastore"});

}  // namespace

Result<void> RunTool(std::span<const std::string> words, const CommandEnvironment& environment) {
  TRY_ASSIGN(const std::vector<std::string> expanded, ExpandOptionsFiles(words));
  if (expanded.empty()) return Fail(Code::kInvalidArgument, "expected a tool\n{}", Trim(kUsage));
  const std::string& name = expanded.front();
  if (name == "help" || name == "--help" || name == "-h") return WriteAll(environment.output, kUsage);
  if (name == "version") return WriteAll(environment.output, "Skep, with the options of Sqoop 1.4.7\n");
  if (std::ranges::contains(kOtherTools, name)) return Fail(Code::kUnsupported, "the tool {} is not supported", name);
  const auto* tool = std::ranges::find(kTools, name, &Tool::name);
  if (tool == kTools.end()) return Fail(Code::kInvalidArgument, "unknown tool '{}'; try `skep sqoop help`", name);
  TRY_ASSIGN(const Arguments arguments, Arguments::Parse(std::span(expanded).subspan(1)));
  if (arguments.Has("help")) return WriteAll(environment.output, kUsage);
  TRY_ASSIGN(const Invocation invocation, Invocation::Prepare(arguments, environment));
  return tool->run(invocation);
}

}  // namespace skep::sqoop

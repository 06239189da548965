#include "pig/session/table_store.h"

#include "common/text.h"
#include "hiveql/statements/resolve.h"
#include "pig/translate/casts.h"
#include "pig/translate/storage.h"
#include "warehouse/catalog/table.h"

namespace skep::pig {
namespace {

Result<hiveql::ast::PartitionSpec> PartitionOf(const ast::Function& storer, const pb::Table& table) {
  hiveql::ast::PartitionSpec spec;
  for (const pb::TableColumn& key : table.partition_keys()) spec.push_back({.key = {key.name(), storer.position}});
  for (size_t i = 1; i < storer.args.size(); ++i) {
    if (storer.args[i].empty()) continue;
    return Fail(Code::kUnsupported, "a schema or options for HCatStorer are not supported");
  }
  if (storer.args.empty() || Trim(storer.args[0]).empty()) return spec;
  for (const std::string_view pair : Split(storer.args[0], ',')) {
    const size_t equals = pair.find('=');
    const std::optional<int> key = warehouse::FindColumn(table.partition_keys(), ToLower(Trim(pair.substr(0, equals))));
    if (equals == std::string_view::npos || !key) {
      return Fail(Code::kInvalidArgument, "'{}' is not key=value for a partition key of {}", pair, table.name());
    }
    spec[*key].value = Trim(pair.substr(equals + 1));
  }
  return spec;
}

}  // namespace

std::string ColumnNameOf(const Field& field) { return ToLower(field.name.substr(field.name.rfind(':') + 1)); }

Result<hiveql::ast::InsertBranch> InsertOf(const PendingStore& store, Execution& execution,
                                           hiveql::StatementContext& context) {
  hiveql::ast::TableDestination destination{.table = TableNamed(store.target, store.position)};
  TRY_ASSIGN(warehouse::Snapshot snapshot, hiveql::OpenSnapshot(context));
  TRY_ASSIGN(const pb::Table table, hiveql::ResolveTable(destination.table, snapshot, context));
  TRY_ASSIGN(destination.partition, At(store.storer.position, PartitionOf(store.storer, table)));
  TRY_ASSIGN(const std::vector<warehouse::Column> columns, warehouse::TypedColumns(table.columns()));

  const std::vector<Field> schema = SchemaOf(store.relation->shape);
  if (schema.empty() || std::ranges::contains(schema, "", &Field::name)) {
    return FailAt(store.position, Code::kInvalidArgument, "HCatStorer needs a name for each field; give them with AS");
  }
  std::vector<std::pair<size_t, Type>> given;
  for (size_t i = 0; i < schema.size(); ++i) {
    const std::string name = ColumnNameOf(schema[i]);
    const std::optional<int> key = warehouse::FindColumn(table.partition_keys(), name);
    if (key && destination.partition[*key].value) continue;
    const std::optional<int> column = warehouse::FindColumn(table.columns(), name);
    given.emplace_back(i, column ? columns[*column].type : Type());
    destination.columns.push_back({name, store.position});
  }
  const auto output = [given](const Row& row) -> Result<Row> {
    Row converted;
    for (const auto& [index, type] : given) {
      TRY_ASSIGN(converted.fields.emplace_back().expr, ToColumn(row.fields[index].expr, type));
    }
    return converted;
  };
  return hiveql::ast::InsertBranch{std::move(destination), execution.QueryOf(*store.relation, output), store.position};
}

}  // namespace skep::pig

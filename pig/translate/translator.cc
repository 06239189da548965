#include "pig/translate/translator.h"

#include "hiveql/optimizer/optimizer.h"
#include "pig/translate/load.h"

namespace skep::pig {

Result<Rows> Translator::Translate(const Relation& relation) {
  TRY_ASSIGN(std::optional<Rows> known, sources_.stand_in(relation, context_));
  if (known) return *std::move(known);
  Step step{.translator = *this, .relation = relation, .first_column = columns().end()};
  for (const RelationPtr& input : relation.inputs) {
    TRY_ASSIGN(step.inputs.emplace_back(), Translate(*input));
  }
  return Locate(relation.position, std::visit([&](const auto& op) { return Apply(op, step); }, relation.op));
}

hiveql::Relation Finish(logical::NodePtr node, Row row, ColumnSet& columns) {
  Pin(row, node, columns);
  const std::vector<ColumnId> outputs = ColumnsOf(row);
  hiveql::PruneColumns(*node, outputs);
  ScanOnlyUsedFields(*node, columns);
  hiveql::Relation relation{.node = std::move(node)};
  for (const ColumnId column : outputs) relation.fields.push_back({.name = columns.name(column), .column = column});
  return relation;
}

}  // namespace skep::pig

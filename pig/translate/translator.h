#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/path.h"
#include "hiveql/binder/bind_context.h"
#include "pig/translate/relation.h"

namespace skep::pig {

// What a run has settled before it is planned.
struct Sources {
  // The files and folders of each LOAD. One that is not listed reads nothing.
  std::map<const Relation*, std::vector<Path>> files;
  // The rows to use in place of computing a relation, if there are any.
  std::function<Result<std::optional<Rows>>(const Relation&, hiveql::BindContext&)> stand_in;
};

// Makes the logical plan of a relation. Errors point at the line and column at fault.
class Translator {
 public:
  // Both must outlive it.
  Translator(hiveql::BindContext& context, const Sources& sources) : context_(context), sources_(sources) {}

  Result<Rows> Translate(const Relation& relation);

  // The rest is for the files of the translator.
  [[nodiscard]] hiveql::BindContext& context() const { return context_; }
  [[nodiscard]] ColumnSet& columns() const { return context_.columns; }
  [[nodiscard]] const Sources& sources() const { return sources_; }
  // The aliases that were read as scalars.
  std::set<std::string>& scalars_read() { return scalars_read_; }

 private:
  hiveql::BindContext& context_;
  const Sources& sources_;
  std::set<std::string> scalars_read_;
};

// A row as the result of a query, without the work that only other columns needed.
hiveql::Relation Finish(logical::NodePtr node, Row row, ColumnSet& columns);

// One for each kind of operator. `inputs` are translated already.
struct Step {
  Translator& translator;
  const Relation& relation;
  std::vector<Rows> inputs;
  ColumnId first_column = 0;  // No column of the inputs is below it.
};

Result<Rows> Apply(const ast::Load& load, Step& step);
Result<Rows> Apply(const ast::Stream& stream, Step& step);
Result<Rows> Apply(const ast::Copy& copy, Step& step);
Result<Rows> Apply(const ast::Filter& filter, Step& step);
Result<Rows> Apply(const ast::Assert& assertion, Step& step);
Result<Rows> Apply(const ast::Sample& sample, Step& step);
Result<Rows> Apply(const ast::Limit& limit, Step& step);
Result<Rows> Apply(const ast::Distinct& distinct, Step& step);
Result<Rows> Apply(const ast::Order& order, Step& step);
Result<Rows> Apply(const ast::Rank& rank, Step& step);
Result<Rows> Apply(const ast::Foreach& foreach, Step& step);
Result<Rows> Apply(const ast::Group& group, Step& step);
Result<Rows> Apply(const ast::Cube& cube, Step& step);
Result<Rows> Apply(const ast::Join& join, Step& step);
Result<Rows> Apply(const ast::Union& all, Step& step);

// The keys of each input, cast to the types that they meet in.
Result<std::vector<Row>> BindKeys(std::span<const std::vector<ast::Expr>> keys, Step& step);
// All the rows of `inputs`, which have the same types, under the names of the first.
Rows UnionOf(std::vector<Rows> inputs, ColumnSet& columns);

}  // namespace skep::pig

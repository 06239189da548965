#pragma once

// Pig's values as expressions of the logical plan. Bytearray and chararray are both STRING. A tuple is a STRUCT, or an
// ARRAY of its fields' texts if its schema is unknown; a bag is an ARRAY of tuples.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/result.h"
#include "hiveql/binder/calls.h"
#include "hiveql/binder/logical_plan.h"
#include "pig/parser/field.h"

namespace skep::pig {

namespace logical = hiveql::logical;
using hiveql::Call;
using hiveql::ColumnId;
using hiveql::ColumnSet;
using mrexec::ExprPtr;
using warehouse::Type;
using warehouse::TypeKind;

struct GroupBag;

struct Value {
  Field field;
  ExprPtr expr;
  // These reach parts of the value without `expr`, which is then pruned if nothing else needs it. They refer to
  // columns, and so hold only as far as those are passed on.
  std::shared_ptr<const GroupBag> group;
  std::vector<Value> parts;  // Of the key of a GROUP.
  ExprPtr sorting;           // The call that sorted this bag.
};

// The fields of a relation's rows, of a tuple, or of a bag's tuples.
struct Row {
  // If the schema is unknown, only the first fields, or none.
  std::vector<Value> fields;
  // Set if the schema is unknown: the texts of all the fields.
  ExprPtr all;
};

struct Rows {
  logical::NodePtr node;
  Row row;  // Each of its expressions is a column.
  // The order of ORDER BY if `sorted`; otherwise that of the files, which only RANK asks for.
  std::vector<logical::SortKey> order;
  bool sorted = false;
};

// How expressions hold a field. With `named`, a STRUCT has the schema's names, as a file format needs.
Type TypeOf(const Field& field, bool named = false);
Result<Value> MakeValue(Kind kind, Result<ExprPtr> expr);

// Empty if the schema is unknown.
std::vector<Field> SchemaOf(const Row& row);
// The fields' expressions, and then `all`.
std::vector<ExprPtr> ExpressionsOf(const Row& row);
// The same shape of row, with nothing but `exprs`, which are as ExpressionsOf gives them.
Row WithExpressions(const Row& row, std::span<const ExprPtr> exprs);
// Likewise, with a new column for each.
Row WithNewColumns(const Row& row, ColumnSet& columns);
std::vector<ColumnId> ColumnsOf(const Row& row);

// Makes a column of each of the row's expressions.
void Pin(Row& row, logical::NodePtr& node, ColumnSet& columns);

// Field `index`. Past the end of a row whose schema is unknown, it is NULL.
Result<Value> FieldAt(const Row& row, int index);
// The position of the field with that name, or of the only one that ends with `::name`; -1 if there is none.
Result<int> FindField(const Row& row, std::string_view name);
// Puts `prefix::` before each name.
void Qualify(Row& row, std::string_view prefix);
Result<Row> Concatenate(std::vector<Row> rows);
// The same row with its schema forgotten.
Result<Row> Untyped(Row row);

Result<Value> MakeTuple(const Row& row);
// The fields of `tuple`, an expression whose schema is `schema`.
Result<Row> Unpack(const ExprPtr& tuple, std::span<const Field> schema);
Result<Row> Unpack(const Value& tuple);

// An array of `body` for each element of `array`, for which it has the column `element`.
Result<ExprPtr> ForEachElement(const ExprPtr& array, ColumnId element, const ExprPtr& body);
// The same for a body that uses no other column.
Result<ExprPtr> MapElements(const ExprPtr& array, const std::function<Result<ExprPtr>(const ExprPtr&)>& body);
// NULL where `source` is, and otherwise `value`.
Result<ExprPtr> NullWhere(const ExprPtr& source, Result<ExprPtr> value);

}  // namespace skep::pig

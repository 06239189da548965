#pragma once

#include <parquet/schema.h>

#include <cstdint>
#include <span>
#include <vector>

#include "warehouse/formats/parquet/leaf_reader.h"

// Parquet stores only primitive columns. The levels beside their values give the shape of what holds them.
namespace skep::warehouse::pq {

struct Leaf {
  const parquet::ColumnDescriptor* column = nullptr;
  int number = 0;  // In the file.
  LeafType type;
};

// A column, or a part of one.
struct Shape {
  Type type;  // As FileColumn::type().
  // An entry starts one of these values if it repeats at most at `repetition` and is defined at least to `exists`.
  uint32_t repetition = 0;
  uint32_t exists = 0;
  // The value is NULL below this definition level. A collection is empty at exactly this level.
  uint32_t defined = 0;
  size_t leaf = 0;  // One below it, whose levels are used.
  std::vector<Shape> children;
};

struct BoundColumn {
  Shape shape;
  std::vector<Leaf> leaves;
};

std::vector<std::string> FieldNames(const parquet::schema::GroupNode& group);

// The field inside a list's repeated one that is its element. Null where an old writer made the repeated field itself
// the element, which the format's rules tell by its shape and name.
const parquet::schema::Node* ElementInside(const parquet::schema::Node& list, const parquet::schema::Node& repeated);

// Finds the parts of `wanted` in a top-level field, in any of the layouts that lists and maps have had.
Result<BoundColumn> BindColumn(const parquet::SchemaDescriptor& schema, const parquet::schema::Node& field,
                               const Type& wanted, const WriterHabits& habits, bool by_position);

// `leaves` hold the same rows, in the order of BoundColumn::leaves.
Result<ArrayPtr> Assemble(const Shape& shape, std::span<const Leveled> leaves);

}  // namespace skep::warehouse::pq

#include "warehouse/formats/parquet/nesting.h"

#include <algorithm>
#include <utility>

#include "warehouse/formats/columnar/schema_match.h"

namespace skep::warehouse::pq {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::Node;

// Null unless it is a group with fields.
const GroupNode* AsGroup(const Node& node) {
  const auto* group = node.is_group() ? static_cast<const GroupNode*>(&node) : nullptr;
  return group != nullptr && group->field_count() > 0 ? group : nullptr;
}

// The repeated field of a list or map, or null.
const Node* RepeatedChild(const Node& node) {
  const GroupNode* group = AsGroup(node);
  return group != nullptr && group->field_count() == 1 && group->field(0)->is_repeated() ? group->field(0).get()
                                                                                         : nullptr;
}

bool IsCollection(const Node& node) { return node.logical_type()->is_list() || node.logical_type()->is_map(); }

class Binder {
 public:
  Binder(const parquet::SchemaDescriptor& schema, const WriterHabits& habits, bool by_position)
      : schema_(schema), habits_(habits), by_position_(by_position) {}

  // `shape` has the levels of what holds the field.
  Result<Shape> Field(const Node& node, const Type& wanted, Shape shape) {
    if (node.logical_type()->is_null()) return Shape{};
    shape.leaf = leaves_.size();
    if (node.is_repeated()) {
      // Outside a list, a repeated field is a list that cannot be NULL.
      if (wanted.kind() != TypeKind::kArray) return TypeMismatch("a list", wanted);
      TRY_ASSIGN(shape.children.emplace_back(), Value(node, wanted.element(), Inside(shape)));
      return Finish(std::move(shape), node, wanted);
    }
    if (node.is_optional()) ++shape.defined;
    return Value(node, wanted, std::move(shape));
  }

  std::vector<Leaf> TakeLeaves() { return std::move(leaves_); }

 private:
  static Shape Inside(const Shape& list) {
    return {.repetition = list.repetition + 1, .exists = list.defined + 1, .defined = list.defined + 1};
  }
  static Shape Beside(const Shape& shape) {
    return {.repetition = shape.repetition, .exists = shape.exists, .defined = shape.defined};
  }

  // The node's own repetition is already counted in `shape`.
  Result<Shape> Value(const Node& node, const Type& wanted, Shape shape) {
    shape.leaf = leaves_.size();
    if (node.is_primitive()) {
      TRY(AddLeaf(node, wanted));
      shape.type = leaves_.back().type.logical;
      if (!wanted.IsPrimitive()) return TypeMismatch(shape.type.ToString(), wanted);
      return shape;
    }
    const GroupNode* group = AsGroup(node);
    const Node* repeated = RepeatedChild(node);
    if (wanted.kind() == TypeKind::kStruct && group != nullptr && !IsCollection(node)) {
      TRY_ASSIGN(shape.children, Fields(*group, wanted, by_position_, shape));
    } else if (wanted.kind() == TypeKind::kArray && repeated != nullptr) {
      TRY_ASSIGN(shape.children.emplace_back(), Element(node, *repeated, wanted.element(), Inside(shape)));
    } else if (wanted.kind() == TypeKind::kMap && repeated != nullptr && AsGroup(*repeated) != nullptr) {
      TRY_ASSIGN(shape.children, Fields(*AsGroup(*repeated), wanted, true, Inside(shape)));
    } else {
      if (!IsCollection(node)) return TypeMismatch("a struct", wanted);
      return TypeMismatch(node.logical_type()->is_list() ? "a list" : "a map", wanted);
    }
    return Finish(std::move(shape), node, wanted);
  }

  Result<std::vector<Shape>> Fields(const GroupNode& group, const Type& wanted, bool by_position, const Shape& holder) {
    const FieldPlaces places = MatchFields(wanted.fields(), FieldNames(group), by_position);
    std::vector<Shape> fields(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      const std::optional<size_t> place = places[i];
      if (!place) continue;
      TRY_ASSIGN(fields[i], Field(*group.field(static_cast<int>(*place)), wanted.fields()[i].type, Beside(holder)));
    }
    return fields;
  }

  Result<Shape> Element(const Node& list, const Node& repeated, const Type& wanted, Shape shape) {
    const Node* inner = ElementInside(list, repeated);
    return inner == nullptr ? Value(repeated, wanted, std::move(shape)) : Field(*inner, wanted, std::move(shape));
  }

  Result<Shape> Finish(Shape shape, const Node& node, const Type& wanted) {
    if (shape.leaf == leaves_.size()) {
      // Nothing inside is wanted, but some column must say where the values are.
      const Node* any = &node;
      while (const GroupNode* group = AsGroup(*any)) any = group->field(0).get();
      TRY(AddLeaf(*any, Type(TypeKind::kBinary)));
    }
    std::vector<Type> types;
    types.reserve(shape.children.size());
    for (const Shape& child : shape.children) types.push_back(child.type);
    shape.type = wanted.WithChildren(types);
    return shape;
  }

  Result<void> AddLeaf(const Node& node, const Type& wanted) {
    const int number = schema_.ColumnIndex(node);
    if (number < 0) return Fail(Code::kCorrupt, "the field {} has no values", node.name());
    TRY_ASSIGN(LeafType type, LeafType::Of(*schema_.Column(number), habits_, wanted));
    leaves_.push_back({.column = schema_.Column(number), .number = number, .type = std::move(type)});
    return {};
  }

  const parquet::SchemaDescriptor& schema_;
  const WriterHabits& habits_;
  bool by_position_;
  std::vector<Leaf> leaves_;
};

std::unexpected<Error> Disagreement() { return Fail(Code::kCorrupt, "the parts of a nested column disagree"); }

}  // namespace

std::vector<std::string> FieldNames(const GroupNode& group) {
  std::vector<std::string> names;
  names.reserve(static_cast<size_t>(group.field_count()));
  for (int i = 0; i < group.field_count(); ++i) names.push_back(group.field(i)->name());
  return names;
}

const Node* ElementInside(const Node& list, const Node& repeated) {
  const GroupNode* group = AsGroup(repeated);
  const bool is_element = group == nullptr || group->field_count() > 1 || group->field(0)->is_repeated() ||
                          repeated.name() == "array" || repeated.name() == list.name() + "_tuple";
  return is_element ? nullptr : group->field(0).get();
}

Result<BoundColumn> BindColumn(const parquet::SchemaDescriptor& schema, const Node& field, const Type& wanted,
                               const WriterHabits& habits, bool by_position) {
  Binder binder(schema, habits, by_position);
  TRY_ASSIGN(Shape shape, binder.Field(field, wanted, {}));
  return BoundColumn{.shape = std::move(shape), .leaves = binder.TakeLeaves()};
}

Result<ArrayPtr> Assemble(const Shape& shape, std::span<const Leveled> leaves) {
  const Leveled& leaf = leaves[shape.leaf];
  std::vector<uint8_t> present;
  std::vector<int32_t> offsets;
  int32_t elements = 0;
  for (size_t i = 0; i < leaf.definitions.size(); ++i) {
    if (leaf.repetitions[i] <= shape.repetition && leaf.definitions[i] >= shape.exists) {
      present.push_back(static_cast<uint8_t>(leaf.definitions[i] >= shape.defined));
      offsets.push_back(elements);
    }
    if (leaf.repetitions[i] <= shape.repetition + 1 && leaf.definitions[i] > shape.defined) ++elements;
  }
  if (shape.type.IsPrimitive()) return Materialize(Spread(leaf.values, present));
  offsets.push_back(elements);

  const bool is_struct = shape.type.kind() == TypeKind::kStruct;
  const int64_t child_rows = is_struct ? std::ssize(present) : elements;
  std::vector<ArrayPtr> children;
  for (const Shape& child : shape.children) {
    const bool missing = child.type.kind() == TypeKind::kVoid;
    TRY_ASSIGN(children.emplace_back(), missing ? MakeNulls(child.type, child_rows) : Assemble(child, leaves));
    if (children.back()->length() != child_rows) return Disagreement();
  }
  Validity validity(std::ssize(present));
  for (int64_t row = 0; row < validity.rows(); ++row) {
    if (present[static_cast<size_t>(row)] == 0) validity.SetNull(row);
  }
  if (is_struct) return MakeStruct(shape.type, validity, children);
  return MakeCheckedCollection(shape.type, validity, offsets, children);
}

}  // namespace skep::warehouse::pq

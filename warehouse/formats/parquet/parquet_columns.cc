// The types that a table needs in order to read a Parquet file.

#include "common/text.h"
#include "warehouse/formats/parquet/opened_file.h"
#include "warehouse/formats/parquet/parquet.h"

namespace skep::warehouse {
namespace pq {
namespace {

class TypeFinder {
 public:
  explicit TypeFinder(const parquet::SchemaDescriptor& schema) : schema_(schema) {}

  Result<std::vector<Column>> Fields(const parquet::schema::GroupNode& group, int depth) const {
    std::vector<Column> fields;
    for (int i = 0; i < group.field_count(); ++i) {
      const std::string& name = group.field(i)->name();
      TRY_ASSIGN(Type type, WithContext(Field(*group.field(i), depth), name));
      fields.push_back({depth == 0 ? name : ToLower(name), std::move(type)});
    }
    return fields;
  }

 private:
  Result<Type> Field(const parquet::schema::Node& node, int depth) const {
    TRY_ASSIGN(Type type, Value(node, depth + 1));
    return node.is_repeated() ? Type::Array(std::move(type)) : type;
  }

  Result<Type> Value(const parquet::schema::Node& node, int depth) const {
    if (depth > kMaxTypeDepth) return Fail(Code::kLimitExceeded, "types nest at most {} deep", kMaxTypeDepth);
    const parquet::LogicalType& logical = *node.logical_type();
    if (node.is_primitive()) {
      const bool is_text = logical.is_string() || logical.is_enum() || logical.is_JSON();
      if (logical.is_null()) return Type(TypeKind::kString);
      if (logical.is_time()) return Fail(Code::kUnsupported, "Parquet's type {} is not supported", logical.ToString());
      TRY_ASSIGN(const LeafType leaf, LeafType::Of(*schema_.Column(schema_.ColumnIndex(node)), {},
                                                   Type(is_text ? TypeKind::kString : TypeKind::kBinary)));
      return leaf.logical;
    }
    const auto& group = static_cast<const parquet::schema::GroupNode&>(node);
    const bool wraps = group.field_count() == 1 && group.field(0)->is_repeated();
    if (wraps && logical.is_list()) {
      const parquet::schema::Node& repeated = *group.field(0);
      const parquet::schema::Node* inner = ElementInside(group, repeated);
      TRY_ASSIGN(Type element, inner == nullptr ? Value(repeated, depth + 1) : Field(*inner, depth));
      return Type::Array(std::move(element));
    }
    if (wraps && logical.is_map()) {
      TRY_ASSIGN(const Type entry, Value(*group.field(0), depth + 1));
      if (entry.fields().size() != 2) return Fail(Code::kUnsupported, "a map without values is not supported");
      return Type::Map(entry.fields()[0].type, entry.fields()[1].type);
    }
    return Fields(group, depth).transform(Type::Struct);
  }

  const parquet::SchemaDescriptor& schema_;
};

}  // namespace
}  // namespace pq

Result<std::vector<Column>> ReadParquetColumns(const ByteSource& source) {
  pq::OpenedFile file;
  return file.errors().Catch([&] {
    file.ReadFooter(source);
    const parquet::SchemaDescriptor& schema = *file.metadata().schema();
    return pq::TypeFinder(schema).Fields(*schema.group_node(), 0);
  });
}

}  // namespace skep::warehouse

#include "warehouse/formats/avro/avro_columns.h"

#include <algorithm>

#include "common/text.h"

namespace skep::warehouse {
namespace {

using containers::AvroKind;
using containers::AvroType;

// Named types can make a short schema stand for a vast one, or for one without end.
constexpr int kMostParts = 100'000;

int Small(int64_t number) { return static_cast<int>(std::clamp<int64_t>(number, -1, kMaxVarcharLength + 1)); }

Type PrimitiveOf(const AvroType& type) {
  using enum TypeKind;
  const std::string_view logical = type.logical_type;
  switch (type.kind) {
    case AvroKind::kBoolean:
      return Type(kBoolean);
    case AvroKind::kInt:
      return Type(logical == "date" ? kDate : kInt);
    case AvroKind::kLong:
      return Type(logical.contains("timestamp-") ? kTimestamp : kBigInt);
    case AvroKind::kFloat:
      return Type(kFloat);
    case AvroKind::kDouble:
      return Type(kDouble);
    case AvroKind::kBytes:
    case AvroKind::kFixed:
      return logical == "decimal" ? Type::Decimal(Small(type.precision), Small(type.scale)) : Type(kBinary);
    case AvroKind::kString:
      if (logical == "varchar") return Type::Varchar(Small(type.size));
      return logical == "char" ? Type::Char(Small(type.size)) : Type(kString);
    case AvroKind::kEnum:
      return Type(kString);
    default:
      return Type(kVoid);
  }
}

Result<Type> Translate(const AvroType& declared, int depth, int& parts) {
  if (depth > kMaxTypeDepth || ++parts > kMostParts) {
    return Fail(Code::kUnsupported, "the Avro type {} holds itself, or is too large for a column", declared.name);
  }
  TRY_ASSIGN(const AvroType* type, WithoutNull(declared));
  if (type->kind == AvroKind::kRecord) {
    std::vector<Column> fields;
    for (const containers::AvroField& field : type->fields) {
      TRY_ASSIGN(Type member, Translate(*field.type, depth + 1, parts));
      fields.push_back({.name = ToLower(field.name), .type = std::move(member)});
    }
    return Type::Struct(std::move(fields));
  }
  if (type->kind == AvroKind::kUnion) {
    std::vector<Type> alternatives;
    for (const AvroType* branch : BranchesWithValues(*type)) {
      TRY_ASSIGN(alternatives.emplace_back(), Translate(*branch, depth + 1, parts));
    }
    return Type::Union(alternatives);
  }
  if (type->children.empty()) return PrimitiveOf(*type);
  TRY_ASSIGN(Type item, Translate(*type->children[0], depth + 1, parts));
  return type->kind == AvroKind::kMap ? Type::Map(Type(TypeKind::kString), std::move(item))
                                      : Type::Array(std::move(item));
}

}  // namespace

std::vector<const AvroType*> BranchesWithValues(const AvroType& type) {
  std::vector<const AvroType*> branches = type.children;
  std::erase_if(branches, [](const AvroType* branch) { return branch->kind == AvroKind::kNull; });
  return branches;
}

Result<const AvroType*> WithoutNull(const AvroType& type) {
  if (type.kind != AvroKind::kUnion) return &type;
  if (type.children.empty()) return Fail(Code::kUnsupported, "an Avro union of nothing is not supported");
  const std::vector<const AvroType*> branches = BranchesWithValues(type);
  if (branches.size() > 1) return &type;
  return branches.empty() ? type.children.front() : branches.front();
}

Result<Type> HiveTypeOf(const AvroType& type) {
  int parts = 0;
  TRY_ASSIGN(Type translated, Translate(type, 0, parts));
  TRY(translated.Validate());
  return translated;
}

Result<std::vector<AvroColumn>> AvroColumns(std::string_view schema) {
  TRY_ASSIGN(const auto record, containers::ParseAvroSchema(schema));
  if (record->kind != AvroKind::kRecord)
    return Fail(Code::kInvalidArgument, "a table's Avro schema must be a record, not {}", record->name);
  TRY_ASSIGN(const Type row, HiveTypeOf(*record));
  std::vector<AvroColumn> columns;
  for (const Column& column : row.fields())
    columns.push_back({.column = column, .comment = record->fields[columns.size()].doc});
  return columns;
}

}  // namespace skep::warehouse

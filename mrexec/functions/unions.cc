#include "warehouse/types/unions.h"

#include <vector>

#include "mrexec/functions/collection_view.h"
#include "mrexec/functions/registry.h"

namespace skep::mrexec {
namespace {

struct CreateUnion {
  static constexpr Doc kDoc{"create_union", "create_union(tag, a, ...)",
                            "A UNIONTYPE that holds the value whose place, from 0, is `tag`."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(call.CheckCount(2, Call::kAnyNumber));
    TRY(call.Convert(0, TypeKind::kInt));
    std::vector<Type> alternatives;
    for (size_t i = 1; i < call.args.size(); ++i) alternatives.push_back(call.type(i));
    const Type type = Type::Union(alternatives);
    TRY(type.Validate());
    return call.Finish(type, [type](Vectors args, int64_t rows) { return Make(type, args, rows); });
  }

  static Result<ArrayPtr> Make(const Type& type, Vectors args, int64_t rows) {
    TRY_ASSIGN(const ArrayPtr given, args[0].Expand(rows));
    std::vector<int> tags(rows, warehouse::kNoTag);
    for (int64_t row = 0; row < rows; ++row) {
      if (given->IsNull(row)) continue;
      tags[row] = warehouse::Values<int32_t>(*given)[row];
      if (tags[row] < 0 || tags[row] >= std::ssize(type.alternatives())) {
        return Fail(Code::kInvalidArgument, "create_union: the tag {} is outside 0..{}", tags[row], args.size() - 2);
      }
    }
    return warehouse::MakeUnion(type, tags, [&](int tag) {
      const Vector& values = args[tag + 1];
      Selection chosen(rows);
      for (int64_t row = 0; row < rows; ++row) chosen[row] = tags[row] == tag ? row & values.mask() : warehouse::kNoRow;
      return warehouse::Take(*values.array, chosen);
    });
  }
};

struct ExtractUnion {
  static constexpr Doc kDoc{
      "extract_union", "extract_union(u [, tag])",
      "The union's value if it has that tag. Without one, a struct with fields tag_0, tag_1 and so "
      "on in place of each union within `u`."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(call.CheckCount(1, 2));
    const Type from = call.type(0);
    if (call.args.size() == 1) {
      if (!from.HoldsUnion()) return call.Mismatch(0, "a value with a UNIONTYPE in it");
      return call.Finish(Opened(from), [from](Vectors args, int64_t rows) {
        return args[0].Expand(rows).transform([&](const ArrayPtr& values) { return Open(from, values); });
      });
    }
    if (!from.IsUnion()) return call.Mismatch(0, "a UNIONTYPE");
    TRY_ASSIGN(const int64_t tag, call.ConstantInteger(1));
    if (tag < 0 || tag >= std::ssize(from.alternatives())) return call.Mismatch(1, "one of the union's tags");
    return call.Finish(from.alternatives()[tag].type, [tag](Vectors args, int64_t rows) -> Result<ArrayPtr> {
      TRY_ASSIGN(const ArrayPtr unions, args[0].Expand(rows));
      return FieldValues(*unions, tag + 1);
    });
  }

  static Type Opened(const Type& type) {
    if (type.IsPrimitive()) return type;
    std::vector<Type> children;
    for (const warehouse::Column& field : type.fields()) children.push_back(Opened(field.type));
    const Type opened = type.WithChildren(children);
    return type.IsUnion() ? Type::Struct({std::from_range, opened.alternatives()}) : opened;
  }

  static ArrayPtr Open(const Type& type, const ArrayPtr& values) {
    if (!type.HoldsUnion()) return values;
    std::vector<ArrayPtr> children = warehouse::Children(*values);
    for (size_t i = 0; i < children.size(); ++i) children[i] = Open(type.fields()[i].type, children[i]);
    if (type.IsUnion()) children.erase(children.begin());
    warehouse::Validity validity(values->length());
    validity.CopyNulls(*values);
    if (type.kind() == TypeKind::kStruct) return warehouse::MakeStruct(Opened(type), validity, children);
    const std::span offsets(warehouse::Values<int32_t>(*values), values->length() + 1);
    return warehouse::MakeCollection(Opened(type), validity, offsets, children);
  }
};

}  // namespace

void RegisterUnions(Registry& registry) {
  registry.Add<CreateUnion>();
  registry.Add<ExtractUnion>();
}

}  // namespace skep::mrexec

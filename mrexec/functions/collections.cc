#include <algorithm>
#include <string>
#include <vector>

#include "common/text.h"
#include "mrexec/expr/conversions.h"
#include "mrexec/functions/cast.h"
#include "mrexec/functions/collection_view.h"
#include "mrexec/functions/ordering.h"
#include "mrexec/functions/registry.h"
#include "warehouse/types/take.h"

namespace skep::mrexec {
namespace {

using warehouse::kNoRow;

// Looks for the second argument among the elements, or the keys, of the first.
class Search {
 public:
  static Result<Search> Bind(Call& call) {
    Search search;
    search.held_ = call.type(0).fields()[0].type;
    Call comparison{.name = call.name, .args = {MakeColumn(0, search.held_), call.args[1]}};
    TRY_ASSIGN(search.compared_, UnifyForComparison(comparison));
    call.args[1] = comparison.args[1];
    return search;
  }

  // For each row, the place of the value in the children, or kNoRow.
  [[nodiscard]] Result<Selection> Run(Vectors args, int64_t rows) const {
    TRY_ASSIGN(const ArrayPtr held, CastForComparison(warehouse::Children(*args[0].array)[0], held_, compared_));
    const CollectionView collections(args[0]);
    const ValueView candidates(compared_, *held);
    const ValueView wanted(compared_, *args[1].array);
    Selection places(rows, kNoRow);
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t at = row & args[1].mask();
      if (wanted.IsNull(at)) continue;
      for (int32_t i = collections.First(row); i < collections.End(row) && places[row] == kNoRow; ++i) {
        if (CompareValues(candidates, i, wanted, at) == 0) places[row] = i;
      }
    }
    return places;
  }

 private:
  Type held_;
  Type compared_;
};

struct Subscript {
  static constexpr Doc kDoc{"index", "a[i]",
                            "An array's element, counted from 0, or a map's value for a key. NULL if there is none."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(call.CheckCount(2, 2));
    if (call.type(0).kind() == TypeKind::kArray) {
      TRY(call.Convert(1, TypeKind::kBigInt));
      return call.Finish(call.type(0).element(), Elements);
    }
    if (call.type(0).kind() != TypeKind::kMap) return call.Mismatch(0, "an array or a map");
    TRY_ASSIGN(const Search search, Search::Bind(call));
    return call.Finish(call.type(0).value(), [search](Vectors args, int64_t rows) -> Result<ArrayPtr> {
      TRY_ASSIGN(const Selection places, search.Run(args, rows));
      return warehouse::Take(*warehouse::Children(*args[0].array)[1], places);
    });
  }

  static Result<ArrayPtr> Elements(Vectors args, int64_t rows) {
    const CollectionView arrays(args[0]);
    const ArgumentReader<int64_t> indices(args, 1);
    const warehouse::NullView nulls(*args[1].array);
    Selection places(rows, kNoRow);
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t index = nulls[row & args[1].mask()] ? -1 : indices[row];
      if (index >= 0 && index < arrays.Size(row)) places[row] = arrays.First(row) + index;
    }
    return warehouse::Take(*warehouse::Children(*args[0].array)[0], places);
  }
};

struct CollectionSize {
  static constexpr Doc kDoc{"size", "size(a)", "The number of elements of an array or a map. -1 for NULL."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(call.CheckCount(1, 1));
    const TypeKind kind = call.type(0).kind();
    if (kind == TypeKind::kVoid) return MakeInt(-1);
    if (kind != TypeKind::kArray && kind != TypeKind::kMap) return call.Mismatch(0, "an array or a map");
    return call.Finish(Type(TypeKind::kInt), [](Vectors args, int64_t rows) -> Result<ArrayPtr> {
      const CollectionView collections(args[0]);
      warehouse::FixedWriter<int32_t> out(rows);
      for (int64_t row = 0; row < rows; ++row) out.Set(row, collections.IsNull(row) ? -1 : collections.Size(row));
      return out.Finish(Type(TypeKind::kInt));
    });
  }
};

struct ArrayContains {
  static constexpr Doc kDoc{"array_contains", "array_contains(a, x)", "Whether an element equals x; never NULL."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(CheckCollection(call, 2, TypeKind::kArray));
    TRY_ASSIGN(const Search search, Search::Bind(call));
    return call.Finish(Type(TypeKind::kBoolean), [search](Vectors args, int64_t rows) -> Result<ArrayPtr> {
      TRY_ASSIGN(const Selection places, search.Run(args, rows));
      warehouse::BoolWriter out(rows);
      for (int64_t row = 0; row < rows; ++row) out.Set(row, places[row] != kNoRow);
      return out.Finish();
    });
  }
};

struct ArrayPosition {
  static constexpr Doc kDoc{"array_position", "array_position(a, x)",
                            "The place, from 1, of the first x. 0 if there is none."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(CheckCollection(call, 2, TypeKind::kArray));
    TRY_ASSIGN(const Search search, Search::Bind(call));
    return call.Finish(Type(TypeKind::kInt), [search](Vectors args, int64_t rows) -> Result<ArrayPtr> {
      TRY_ASSIGN(const Selection places, search.Run(args, rows));
      const CollectionView arrays(args[0]);
      return MapRows<RowNumber>(Type(TypeKind::kInt), args, rows, [&](RowNumber row) -> int32_t {
        return places[row.index] == kNoRow ? 0 : places[row.index] - arrays.First(row.index) + 1;
      });
    });
  }
};

template <size_t Child>
Result<ExprPtr> BindMapPart(Call& call) {
  TRY(CheckCollection(call, 1, TypeKind::kMap));
  const Type type = Type::Array(call.type(0).fields()[Child].type);
  return call.Finish(type, [type](Vectors args, int64_t rows) {
    return PickElements(type, args[0], *warehouse::Children(*args[0].array)[Child], warehouse::Validity(rows),
                        AllPlaces);
  });
}

struct SortArray {
  static constexpr Doc kDoc{"sort_array", "sort_array(a)", "The elements in rising order, NULLs first."};
  static Result<ExprPtr> Bind(Call& call) {
    TRY(CheckCollection(call, 1, TypeKind::kArray));
    const Type type = call.type(0);
    return call.Finish(type, [type](Vectors args, int64_t rows) {
      const ArrayPtr elements = warehouse::Children(*args[0].array)[0];
      const ValueView view(type.element(), *elements);
      return PickElements(type, args[0], *elements, CombineNulls(args, rows),
                          [&](int32_t first, int32_t end, Selection& places) { SortRows(view, first, end, places); });
    });
  }
};

}  // namespace

Result<void> CheckCollection(Call& call, size_t count, TypeKind kind) {
  TRY(call.CheckCount(count, count));
  const bool is_map = kind == TypeKind::kMap;
  const Type text(TypeKind::kString);
  if (call.type(0).kind() == TypeKind::kVoid) TRY(call.Cast(0, is_map ? Type::Map(text, text) : Type::Array(text)));
  if (call.type(0).kind() != kind) return call.Mismatch(0, is_map ? "a map" : "an array");
  return {};
}

Result<ArrayPtr> FieldValues(const arrow::Array& structs, size_t index) {
  ArrayPtr field = warehouse::Children(structs)[index];
  const warehouse::NullView nulls(structs);
  if (!nulls.any()) return field;
  Selection places(structs.length());
  for (int64_t row = 0; row < structs.length(); ++row) places[row] = nulls[row] ? kNoRow : row;
  return warehouse::Take(*field, places);
}

Result<ExprPtr> MakeField(ExprPtr value, std::string_view field) {
  const bool in_array = value->type.kind() == TypeKind::kArray;
  const Type holder = in_array ? value->type.element() : value->type;
  const auto found = std::ranges::find_if(
      holder.fields(), [&](const warehouse::Column& column) { return EqualsIgnoreCase(column.name, field); });
  if (holder.kind() != TypeKind::kStruct || holder.IsUnion() || found == holder.fields().end()) {
    return Fail(Code::kInvalidArgument, "{} has no field {}", value->type.ToString(), field);
  }
  const size_t index = found - holder.fields().begin();
  const Type type = in_array ? Type::Array(found->type) : found->type;
  Call call{.name = kFieldName, .args = {std::move(value), MakeString(found->name)}};
  return call.Finish(type, [=](Vectors args, int64_t rows) -> Result<ArrayPtr> {
    if (in_array) {
      TRY_ASSIGN(const ArrayPtr fields, FieldValues(*warehouse::Children(*args[0].array)[0], index));
      return PickElements(type, args[0], *fields, CombineNulls(args, rows), AllPlaces);
    }
    TRY_ASSIGN(const ArrayPtr structs, args[0].Expand(rows));
    return FieldValues(*structs, index);
  });
}

void RegisterCollections(Registry& registry) {
  registry.Add<Subscript>();
  registry.Add<CollectionSize>();
  registry.Add<ArrayContains>();
  registry.Add<ArrayPosition>();
  registry.Add<SortArray>();
  registry.Add({"map_keys", "map_keys(m)", "An array of the keys. Empty for NULL."}, BindMapPart<0>);
  registry.Add({"map_values", "map_values(m)", "An array of the values. Empty for NULL."}, BindMapPart<1>);
}

}  // namespace skep::mrexec

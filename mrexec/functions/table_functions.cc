#include <utility>
#include <vector>

#include "mrexec/functions/collection_view.h"
#include "mrexec/functions/pool.h"
#include "mrexec/functions/registry.h"
#include "warehouse/types/take.h"

namespace skep::mrexec {
namespace {

using warehouse::kNoRow;

// A row for each element, with a column for each child of the collection.
Result<Generated> Unnest(const ArrayPtr& input, bool outer, bool with_position) {
  const CollectionView collections(Vector{.array = input});
  const int64_t rows = input->length();
  Generated out;
  // Unless rows are added or skipped, the children serve as they are.
  bool contiguous = rows > 0;
  for (int64_t row = 0; row < rows; ++row) {
    const bool padded = outer && collections.Size(row) == 0;
    out.batch.rows += padded ? 1 : collections.Size(row);
    contiguous = contiguous && !padded && (row == 0 || collections.First(row) == collections.End(row - 1));
  }
  out.parents.resize(out.batch.rows);
  Selection places;
  warehouse::FixedWriter<int32_t> positions(with_position ? out.batch.rows : 0);
  for (int64_t row = 0, made = 0; row < rows; ++row) {
    const int32_t size = collections.Size(row);
    if (outer && size == 0) {
      if (with_position) positions.SetNull(made);
      places.push_back(kNoRow);
      out.parents[made++] = row;
    }
    std::fill_n(out.parents.begin() + made, size, row);
    for (int32_t i = 0; with_position && i < size; ++i) positions.Set(made + i, i);
    for (int32_t i = 0; !contiguous && i < size; ++i) places.push_back(collections.First(row) + i);
    made += size;
  }
  if (with_position) out.batch.columns.push_back(positions.Finish(Type(TypeKind::kInt)));
  for (const ArrayPtr& child : warehouse::Children(*input)) {
    TRY_ASSIGN(out.batch.columns.emplace_back(),
               contiguous ? child->Slice(collections.First(0), out.batch.rows) : warehouse::Take(*child, places));
  }
  return out;
}

template <bool WithPosition>
Result<TableCall> BindExplode(Call& call) {
  TRY(call.CheckCount(1, 1));
  const Type type = call.type(0);
  std::vector<warehouse::Column> columns;
  if (WithPosition) columns.push_back({"pos", Type(TypeKind::kInt)});
  if (type.kind() == TypeKind::kArray) {
    columns.push_back({WithPosition ? "val" : "col", type.element()});
  } else if (type.kind() == TypeKind::kMap) {
    columns.push_back({"key", type.key()});
    columns.push_back({WithPosition ? "val" : "value", type.value()});
  } else {
    return call.Mismatch(0, "an array or a map");
  }
  return TableCall{
      .name = std::string(call.name),
      .args = std::move(call.args),
      .columns = std::move(columns),
      .generate = [](const Batch& args, bool outer) { return Unnest(args.columns[0], outer, WithPosition); }};
}

struct Inline {
  static constexpr Doc kDoc{"inline", "inline(a)", "A row for each struct of an array, with a column for each field."};
  static Result<TableCall> Bind(Call& call) {
    TRY(call.CheckCount(1, 1));
    const Type type = call.type(0);
    if (type.kind() != TypeKind::kArray || type.element().kind() != TypeKind::kStruct || type.element().IsUnion()) {
      return call.Mismatch(0, "an array of structs");
    }
    const auto generate = [fields = type.element().fields().size()](const Batch& args,
                                                                    bool outer) -> Result<Generated> {
      TRY_ASSIGN(Generated out, Unnest(args.columns[0], outer, false));
      const ArrayPtr structs = out.batch.columns[0];
      out.batch.columns.resize(fields);
      for (size_t i = 0; i < fields; ++i) {
        TRY_ASSIGN(out.batch.columns[i], FieldValues(*structs, i));
      }
      return out;
    };
    return TableCall{.name = std::string(call.name),
                     .args = std::move(call.args),
                     .columns = type.element().fields(),
                     .generate = generate};
  }
};

struct Stack {
  static constexpr Doc kDoc{"stack", "stack(n, a, ...)", "The values laid out in n rows, the last filled with NULLs."};
  static constexpr int64_t kMostRows = 100'000;
  int64_t height;
  std::vector<warehouse::Column> columns;

  static Result<TableCall> Bind(Call& call) {
    TRY(call.CheckCount(2, Call::kAnyNumber));
    TRY_ASSIGN(const int64_t height, call.ConstantInteger(0));
    if (height < 1 || height > kMostRows) {
      return Fail(Code::kInvalidArgument, "stack makes 1 to {} rows, not {}", kMostRows, height);
    }
    const size_t width = (call.args.size() - 2 + height) / height;
    Stack stack{.height = height};
    for (size_t i = 0; i < width; ++i) {
      TRY_ASSIGN(Type type, call.UnifyEvery(1 + i, width));
      stack.columns.push_back({Format("col{}", i), std::move(type)});
    }
    return TableCall{
        .name = std::string(call.name), .args = std::move(call.args), .columns = stack.columns, .generate = stack};
  }

  Result<Generated> operator()(const Batch& args, bool /*outer*/) const {
    Generated out;
    out.batch.rows = args.rows * height;
    for (int64_t row = 0; row < args.rows; ++row) out.parents.insert(out.parents.end(), height, row);
    for (size_t i = 0; i < columns.size(); ++i) {
      const Vector null{.array = warehouse::MakeNulls(columns[i].type, 1), .constant = true};
      Pool pool(columns[i].type);
      for (size_t arg = 1 + i; arg < 1 + (height * columns.size()); arg += columns.size()) {
        pool.Add(arg < args.columns.size() ? Vector{.array = args.columns[arg]} : null);
      }
      TRY_ASSIGN(out.batch.columns.emplace_back(), pool.Interleave(args.rows));
    }
    return out;
  }
};

struct ReplicateRows {
  static constexpr Doc kDoc{"replicate_rows", "replicate_rows(n, a, ...)", "The arguments as a row, n times over."};

  static Result<TableCall> Bind(Call& call) {
    TRY(call.CheckCount(2, Call::kAnyNumber));
    TRY(call.Convert(0, TypeKind::kBigInt));
    std::vector<warehouse::Column> columns;
    columns.reserve(call.args.size());
    for (size_t i = 0; i < call.args.size(); ++i) columns.push_back({Format("col{}", i), call.type(i)});
    return TableCall{.name = std::string(call.name),
                     .args = std::move(call.args),
                     .columns = std::move(columns),
                     .generate = ReplicateRows()};
  }

  Result<Generated> operator()(const Batch& args, bool outer) const {
    constexpr int64_t kMostRows = 100'000'000;
    Generated out;
    Selection places;
    for (int64_t row = 0; row < args.rows; ++row) {
      const int64_t times = args.columns[0]->IsNull(row) ? 0 : warehouse::Values<int64_t>(*args.columns[0])[row];
      if (times > kMostRows - std::ssize(places)) {
        return Fail(Code::kLimitExceeded, "replicate_rows makes at most {} rows from one batch", kMostRows);
      }
      places.insert(places.end(), std::max<int64_t>(times, outer ? 1 : 0), times > 0 ? row : kNoRow);
      out.parents.resize(places.size(), row);
    }
    out.batch.rows = std::ssize(places);
    for (const ArrayPtr& column : args.columns) {
      TRY_ASSIGN(out.batch.columns.emplace_back(), warehouse::Take(*column, places));
    }
    return out;
  }
};

}  // namespace

void RegisterTableFunctions(Registry& registry) {
  registry.Add({"explode", "explode(a)", "A row for each element of an array (col) or entry of a map (key, value)."},
               BindExplode<false>);
  registry.Add({"posexplode", "posexplode(a)", "As explode, after a column pos that counts from 0."},
               BindExplode<true>);
  registry.Add<Inline>();
  registry.Add<Stack>();
  registry.Add<ReplicateRows>();
}

}  // namespace skep::mrexec

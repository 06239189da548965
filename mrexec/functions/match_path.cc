// The parser turns `FROM matchpath(ON ...)` into a call of this function on each partition's rows, collected.

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/text.h"
#include "mrexec/functions/collection_view.h"
#include "mrexec/functions/registry.h"
#include "warehouse/types/value_view.h"

namespace skep::mrexec {
namespace {

// The paths of one run of rows overlap, so they grow with its square.
constexpr size_t kMaxPathRows = size_t{1} << 24;

struct PathStep {
  size_t symbol = 0;
  bool optional = false;
  bool repeats = false;
};

Result<std::vector<PathStep>> ParsePathPattern(std::string_view pattern, std::span<const std::string> symbols) {
  std::vector<PathStep> steps;
  for (std::string_view name : Split(pattern, '.')) {
    name = Trim(name);
    PathStep step{.optional = name.ends_with('*'), .repeats = name.ends_with('*') || name.ends_with('+')};
    if (step.repeats) name.remove_suffix(1);
    step.symbol = std::ranges::find(symbols, ToLower(name)) - symbols.begin();
    if (step.symbol == symbols.size()) return Fail(Code::kInvalidArgument, "matchpath defines no symbol '{}'", name);
    steps.push_back(step);
  }
  return steps;
}

// Takes arrays of (the row's number, whether it is each symbol, the row).
class PathFinder {
 public:
  PathFinder(Type input, std::vector<PathStep> steps) : input_(std::move(input)), steps_(std::move(steps)) {}

  [[nodiscard]] const Type& row_type() const { return input_.element().fields()[2].type; }

  Result<Generated> operator()(const Batch& args, bool outer) const {
    if (outer) return Fail(Code::kUnsupported, "matchpath cannot be used in LATERAL VIEW OUTER");
    const warehouse::ValueView partitions(input_, *args.columns[0]);
    const std::vector<warehouse::ValueView>& parts = partitions.children()[0].children();
    Generated out;
    Selection firsts;
    Selection paths;
    std::vector<int32_t> offsets{0};
    for (int64_t partition = 0; partition < args.rows; ++partition) {
      if (partitions.IsNull(partition)) continue;
      Selection rows(partitions.End(partition) - partitions.Begin(partition));
      std::ranges::iota(rows, partitions.Begin(partition));
      std::ranges::sort(rows, {}, [&](uint32_t row) { return parts[0].Get<int32_t>(row); });
      const std::vector<size_t> ends = PathEnds(rows, parts[1]);
      for (size_t first = 0; first < rows.size(); ++first) {
        if (ends[first] == kNoPath) continue;
        if (paths.size() + ends[first] - first > kMaxPathRows) {
          return Fail(Code::kLimitExceeded, "matchpath's paths hold more than {} rows at once", kMaxPathRows);
        }
        paths.append_range(std::span(rows).subspan(first, ends[first] - first));
        offsets.push_back(static_cast<int32_t>(paths.size()));
        firsts.push_back(rows[first]);
        out.parents.push_back(partition);
      }
    }
    const ArrayPtr all = warehouse::Children(*warehouse::Children(*args.columns[0])[0])[2];
    TRY_ASSIGN(const ArrayPtr starts, warehouse::Take(*all, firsts));
    TRY_ASSIGN(const ArrayPtr steps, warehouse::Take(*all, paths));
    out.batch = {.rows = starts->length(), .columns = warehouse::Children(*starts)};
    out.batch.columns.push_back(
        warehouse::MakeCollection(Type::Array(row_type()), warehouse::Validity(out.batch.rows), offsets, {steps}));
    return out;
  }

 private:
  static constexpr size_t kNoPath = SIZE_MAX;

  // For each row, where the path that starts there ends. As in Hive, * and + take all they can and give none back.
  [[nodiscard]] std::vector<size_t> PathEnds(const Selection& rows, const warehouse::ValueView& symbols) const {
    const warehouse::ValueView& flags = symbols.children()[0];
    std::vector<size_t> ends(rows.size());
    std::ranges::iota(ends, 0);
    std::vector<size_t> after(rows.size() + 1, rows.size());
    for (const PathStep& step : steps_) {
      for (size_t at = rows.size(); at-- > 0;) {
        const int64_t flag = symbols.Begin(rows[at]) + static_cast<int64_t>(step.symbol);
        const bool fits = flag < symbols.End(rows[at]) && !flags.IsNull(flag) && flags.GetBool(flag);
        after[at] = step.repeats && fits ? after[at + 1] : at + static_cast<size_t>(fits);
      }
      for (size_t& end : ends) {
        if (end != kNoPath) end = after[end] > end || step.optional ? after[end] : kNoPath;
      }
    }
    return ends;
  }

  Type input_;
  std::vector<PathStep> steps_;
};

Result<TableCall> BindMatchPath(Call& call) {
  const bool collected = call.args.size() > 2 && call.type(0).kind() == TypeKind::kArray;
  const std::span parts = collected ? call.type(0).element().fields() : std::span<const warehouse::Column>();
  if (parts.size() != 3 || parts[0].type.kind() != TypeKind::kInt || parts[2].type.kind() != TypeKind::kStruct) {
    return Fail(Code::kInvalidArgument, "matchpath stands in FROM, as matchpath(ON table PARTITION BY ...)");
  }
  if (parts[1].type != Type::Array(Type(TypeKind::kBoolean))) {
    return Fail(Code::kInvalidArgument, "each symbol of matchpath needs a BOOLEAN condition");
  }
  TRY_ASSIGN(const std::string_view pattern, call.ConstantString(1));
  std::vector<std::string> symbols;
  for (size_t i = 2; i < call.args.size(); ++i) {
    TRY_ASSIGN(symbols.emplace_back(), call.ConstantString(i).transform(ToLower));
  }
  TRY_ASSIGN(std::vector<PathStep> steps, ParsePathPattern(pattern, symbols));
  const PathFinder finder(call.type(0), std::move(steps));
  std::vector<warehouse::Column> columns = finder.row_type().fields();
  columns.push_back({"tpath", Type::Array(finder.row_type())});
  return TableCall{
      .name = std::string(call.name), .args = std::move(call.args), .columns = std::move(columns), .generate = finder};
}

}  // namespace

void RegisterPartitionedTableFunctions(Registry& registry) {
  registry.Add({"matchpath",
                "FROM matchpath(ON t PARTITION BY ... ORDER BY ... arg1(pattern), arg2(symbol), arg3(condition), ..., "
                "argN(results))",
                "A row for each row where a pattern of symbols such as 'LATE.LATE+' starts. `results` is a select list "
                "over that row and `tpath`, the array of the rows that matched."},
               BindMatchPath);
  registry.Add(
      {"noop noopstreaming noopwithmap noopwithmapstreaming", "FROM noop(ON t PARTITION BY ... ORDER BY ...)",
       "The rows of t, distributed and sorted."},
      +[](Call& call) -> Result<TableCall> {
        return Fail(Code::kInvalidArgument, "{0} stands in FROM, as {0}(ON table PARTITION BY ...)", call.name);
      });
}

}  // namespace skep::mrexec

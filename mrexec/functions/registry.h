#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/result.h"
#include "mrexec/expr/call.h"
#include "mrexec/functions/aggregate.h"
#include "mrexec/functions/function_list.h"
#include "mrexec/functions/row_loop.h"
#include "mrexec/functions/table_function.h"

namespace skep::mrexec {

struct Doc {
  std::string_view names;  // The name, then its aliases, separated by spaces.
  std::string_view usage;
  std::string_view help;
};

template <typename T>
consteval TypeKind KindOf() {
  if (std::same_as<T, bool>) return TypeKind::kBoolean;
  if (std::same_as<T, int32_t>) return TypeKind::kInt;
  if (std::same_as<T, int64_t>) return TypeKind::kBigInt;
  if (std::same_as<T, double>) return TypeKind::kDouble;
  if (std::same_as<T, std::string_view>) return TypeKind::kString;
  if (std::same_as<T, Date>) return TypeKind::kDate;
  if (std::same_as<T, Timestamp>) return TypeKind::kTimestamp;
  std::unreachable();
}

// Checks the number of arguments, of which the last `optional` may be left out, and converts each to its parameter.
Result<void> ConvertArguments(Call& call, std::initializer_list<TypeKind> parameters, size_t optional);

template <typename F, typename Returned, typename... Params>
Result<ExprPtr> BindSignature(Call& call, F function, std::type_identity<std::function<Returned(Params...)>> /*of*/) {
  TRY(ConvertArguments(call, {KindOf<typename Unwrap<Params>::Value>()...}, (size_t{kIsOptional<Params>} + ...)));
  Type type(KindOf<typename Unwrap<Returned>::Value>());
  if constexpr (requires { F::kResult; }) type = Type(F::kResult);
  return call.Finish(type, RowKernel<Params...>(type, std::move(function)));
}

// Resolves a call of a function of one row (see row_loop.h), whose C++ types give its SQL types. F::kResult, if
// there is one, overrides the result's.
template <typename F>
Result<ExprPtr> BindRowFunction(Call& call, F function) {
  return BindSignature(call, std::move(function), std::type_identity<decltype(std::function(function))>());
}

// The built-in functions.
class Registry {
 public:
  using BindScalar = std::function<Result<ExprPtr>(Call&)>;
  using BindAggregate = std::function<Result<AggregateCall>(Call&)>;
  using BindTable = std::function<Result<TableCall>(Call&)>;

  struct Entry {
    FunctionHelp help;
    std::variant<BindScalar, BindAggregate, BindTable> bind;  // In the order of FunctionKind.
  };

  static const Registry& Get();

  // Null if there is none.
  [[nodiscard]] const Entry* Find(std::string_view name) const;
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

  // F has a kDoc, and either computes one row in operator(), or resolves a call itself in a static Bind(Call&).
  template <typename F>
  void Add() {
    if constexpr (requires { &F::Bind; }) {
      Add(F::kDoc, &F::Bind);
    } else {
      Add(F::kDoc, +[](Call& call) { return BindRowFunction(call, F()); });
    }
  }
  void Add(const Doc& doc, decltype(Entry::bind) bind);

 private:
  Registry();

  std::string_view topic_;  // Of the functions being added.
  std::vector<Entry> entries_;
  std::map<std::string_view, size_t> positions_;
};

void RegisterArithmetic(Registry& registry);
void RegisterBitwise(Registry& registry);
void RegisterComparisons(Registry& registry);
void RegisterMembership(Registry& registry);
void RegisterLogic(Registry& registry);
void RegisterConditionals(Registry& registry);
void RegisterCasts(Registry& registry);
void RegisterSpellings(Registry& registry);
void RegisterRounding(Registry& registry);
void RegisterMaths(Registry& registry);
void RegisterStrings(Registry& registry);
void RegisterStringEdits(Registry& registry);
void RegisterWords(Registry& registry);
void RegisterPrintf(Registry& registry);
void RegisterFormatNumber(Registry& registry);
void RegisterEncodings(Registry& registry);
void RegisterDigests(Registry& registry);
void RegisterMasks(Registry& registry);
void RegisterLike(Registry& registry);
void RegisterRegexFunctions(Registry& registry);
void RegisterJson(Registry& registry);
void RegisterUrls(Registry& registry);
void RegisterXPath(Registry& registry);
void RegisterDates(Registry& registry);
void RegisterDateFormats(Registry& registry);
void RegisterIntervals(Registry& registry);
void RegisterTimeZones(Registry& registry);
void RegisterConstructors(Registry& registry);
void RegisterCollections(Registry& registry);
void RegisterArrayEdits(Registry& registry);
void RegisterUnions(Registry& registry);
void RegisterBitmaps(Registry& registry);
void RegisterMiscellany(Registry& registry);
void RegisterSums(Registry& registry);
void RegisterExtremes(Registry& registry);
void RegisterVariances(Registry& registry);
void RegisterCovariances(Registry& registry);
void RegisterCollectors(Registry& registry);
void RegisterPercentiles(Registry& registry);
void RegisterHistograms(Registry& registry);
void RegisterNgrams(Registry& registry);
void RegisterDistinctEstimate(Registry& registry);
void RegisterBloomFilters(Registry& registry);
void RegisterCompoundAggregates(Registry& registry);
void RegisterWindowFunctions(Registry& registry);
void RegisterTableFunctions(Registry& registry);
void RegisterPartitionedTableFunctions(Registry& registry);
void RegisterRefusals(Registry& registry);

}  // namespace skep::mrexec

// Hadoop's aggregate package. A mapper's key is FUNCTION:NAME, and the reducer gives each name its result.

#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

#include "common/format.h"
#include "common/java_text.h"
#include "common/text.h"
#include "include/skep/mapreduce.h"
#include "shell/jobs/commands.h"

namespace skep {
namespace {

template <typename Number>
Number NumberIn(std::string_view text) {
  std::string_view digits = Trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end()) {
    throw std::invalid_argument(Format("'{}' is not a {}", text, std::integral<Number> ? "whole number" : "number"));
  }
  return number;
}

std::string DoubleText(double number) {
  std::string text;
  AppendJavaDouble(text, number);
  return text;
}

// The result of a function whose partial results are values like any other.
std::string Fold(std::string_view function, mapreduce::Values& values) {
  if (function == "LongValueSum") {
    int64_t sum = 0;
    for (const std::string_view value : values) {
      if (__builtin_add_overflow(sum, NumberIn<int64_t>(value), &sum)) throw std::invalid_argument("the sum overflows");
    }
    return std::to_string(sum);
  }
  if (function == "DoubleValueSum") {
    double sum = 0;
    for (const std::string_view value : values) sum += NumberIn<double>(value);
    return DoubleText(sum);
  }
  const auto better = [&](const auto& a, const auto& b) { return function.ends_with("Max") ? a > b : a < b; };
  if (function == "LongValueMax" || function == "LongValueMin") {
    auto best = NumberIn<int64_t>(*values.begin());
    for (const std::string_view value : values) best = std::min(best, NumberIn<int64_t>(value), better);
    return std::to_string(best);
  }
  if (function == "StringValueMax" || function == "StringValueMin") {
    std::string best(*values.begin());
    for (const std::string_view value : values) {
      if (better(value, best)) best = value;
    }
    return best;
  }
  throw std::invalid_argument(
      "a key must start with LongValueSum:, DoubleValueSum:, LongValueMax:, LongValueMin:, StringValueMax:, "
      "StringValueMin:, UniqValueCount: or ValueHistogram:");
}

using Tally = std::map<std::string, int64_t>;

// A histogram's value may end in a tab and a count.
Tally TallyOf(mapreduce::Values& values, bool with_counts) {
  Tally tally;
  for (const std::string_view value : values) {
    const size_t tab = with_counts ? value.rfind('\t') : std::string_view::npos;
    tally[std::string(value.substr(0, tab))] +=
        tab == std::string_view::npos ? 1 : NumberIn<int64_t>(value.substr(tab + 1));
  }
  return tally;
}

// The number of distinct values; then the least, median, greatest and mean of their counts, and the deviation.
std::string DescribeHistogram(const Tally& tally) {
  std::vector<int64_t> counts;
  for (const auto& [value, count] : tally) counts.push_back(count);
  std::ranges::sort(counts);
  const auto size = static_cast<double>(counts.size());
  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / size;
  double squares = 0;
  for (const int64_t count : counts) squares += std::pow(static_cast<double>(count) - mean, 2);
  return Format("{}\t{}\t{}\t{}\t{}\t{}", counts.size(), counts.front(), counts[counts.size() / 2], counts.back(),
                DoubleText(mean), DoubleText(std::sqrt(squares / size)));
}

class Aggregator final : public mapreduce::Reducer {
 public:
  explicit Aggregator(bool partial) : partial_(partial) {}

  void Reduce(std::string_view key, mapreduce::Values& values, mapreduce::Context& context) override {
    try {
      Aggregate(key, values, context);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(Format("for the key '{}': {}", key, std::string_view(error.what())));
    }
  }

 private:
  void Aggregate(std::string_view key, mapreduce::Values& values, mapreduce::Context& context) const {
    const std::string_view function = key.substr(0, key.contains(':') ? key.find(':') : 0);
    const std::string_view name = partial_ ? key : key.substr(key.find(':') + 1);
    const bool histogram = function == "ValueHistogram";
    if (!histogram && function != "UniqValueCount") return context.Emit(name, Fold(function, values));
    const Tally tally = TallyOf(values, histogram);
    if (!partial_) return context.Emit(name, histogram ? DescribeHistogram(tally) : std::to_string(tally.size()));
    for (const auto& [value, count] : tally) context.Emit(name, histogram ? Format("{}\t{}", value, count) : value);
  }

  bool partial_;
};

}  // namespace

int HostAggregate() {
  if (std::getenv(mapreduce::internal::kRoleVariable) == nullptr) return 1;
  Aggregator reducer(/*partial=*/false);
  Aggregator combiner(/*partial=*/true);
  return mapreduce::Run({.reducer = &reducer, .combiner = &combiner}, 0, nullptr);
}

}  // namespace skep

#include "gateway/metastore/column_statistics.h"

#include "warehouse/types/value_text.h"

namespace skep::gateway::metastore {
namespace {

// `parse` gives an optional bound.
template <typename Shown, typename Parse>
Shown RangeStatistics(const warehouse::ColumnStatistics& known, Parse parse) {
  Shown shown;
  shown.nulls = known.nulls;
  shown.distinct = known.distinct;
  if (const auto min = known.min.and_then(parse)) shown.__set_min(*min);
  if (const auto max = known.max.and_then(parse)) shown.__set_max(*max);
  return shown;
}

hms::StringStatistics LengthStatistics(const warehouse::ColumnStatistics& known) {
  hms::StringStatistics shown;
  shown.max_length = known.max_length;
  shown.mean_length =
      static_cast<double>(known.total_length) / static_cast<double>(std::max<uint64_t>(known.values, 1));
  shown.nulls = known.nulls;
  return shown;
}

std::optional<hms::Decimal> DecimalBound(const warehouse::Type& type, std::string_view text) {
  return warehouse::ParseDecimal(text, type.precision(), type.scale()).transform([&](warehouse::Int128 unscaled) {
    hms::Decimal bound;
    bound.scale = static_cast<int16_t>(type.scale());
    for (int shift = 120; shift >= 0; shift -= 8) bound.unscaled += static_cast<char>(unscaled >> shift);
    return bound;
  });
}

std::optional<hms::Date> DateBound(std::string_view text) {
  return warehouse::ParseDate(text).transform([](int32_t days) {
    hms::Date bound;
    bound.days = days;
    return bound;
  });
}

// Up to Hive 3 a timestamp's bounds are whole seconds, as those of a number.
std::optional<int64_t> SecondsBound(std::string_view text) {
  return warehouse::ParseTimestamp(text).transform(
      [](warehouse::Int128 nanos) { return static_cast<int64_t>(nanos / warehouse::kNanosPerSecond); });
}

}  // namespace

hms::Statistics ShowStatistics(const warehouse::ColumnStatistics& known, const warehouse::Type& type) {
  using enum warehouse::TypeKind;
  hms::Statistics shown;
  if (type.IsInteger()) {
    shown.__set_longs(RangeStatistics<hms::LongStatistics>(known, warehouse::ParseInteger));
  } else if (type.IsFloating()) {
    shown.__set_doubles(RangeStatistics<hms::DoubleStatistics>(known, warehouse::ParseDouble));
  } else if (type.kind() == kDecimal) {
    shown.__set_decimals(RangeStatistics<hms::DecimalStatistics>(known, std::bind_front(DecimalBound, type)));
  } else if (type.kind() == kDate) {
    shown.__set_dates(RangeStatistics<hms::DateStatistics>(known, DateBound));
  } else if (type.kind() == kTimestamp) {
    shown.__set_longs(RangeStatistics<hms::LongStatistics>(known, SecondsBound));
  } else if (type.kind() == kBoolean) {
    shown.__isset.booleans = true;
    shown.booleans.trues = known.trues;
    shown.booleans.falses = known.values - known.trues;
    shown.booleans.nulls = known.nulls;
  } else if (type.kind() == kBinary) {
    shown.__set_binaries(LengthStatistics(known));
  } else {
    shown.__set_strings(LengthStatistics(known));
    shown.strings.__set_distinct(known.distinct);
  }
  return shown;
}

}  // namespace skep::gateway::metastore

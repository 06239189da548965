#include "mrexec/functions/cast.h"

#include <algorithm>
#include <string>
#include <utility>

#include "mrexec/expr/conversions.h"
#include "mrexec/functions/registry.h"
#include "warehouse/types/print.h"
#include "warehouse/types/take.h"
#include "warehouse/types/value_text.h"

namespace skep::mrexec {
namespace {

constexpr int kMaxQuotedCharacters = 100;

bool CanCast(const Type& from, const Type& to) {
  if (from == to || from.kind() == TypeKind::kVoid) return true;
  if (!from.IsPrimitive() || !to.IsPrimitive()) {
    return from.kind() == to.kind() && from.IsUnion() == to.IsUnion() &&
           std::ranges::equal(from.fields(), to.fields(), CanCast, &warehouse::Column::type, &warehouse::Column::type);
  }
  if (to.kind() == TypeKind::kVoid) return false;
  if (from.IsString() || to.IsString()) return true;
  if (from.IsInterval() || to.IsInterval()) return false;
  if (from.kind() == TypeKind::kBinary || to.kind() == TypeKind::kBinary) return false;
  if (from.kind() == TypeKind::kDate || to.kind() == TypeKind::kDate) return IsTemporal(from) && IsTemporal(to);
  return true;
}

// Converts arrays of any type. With Overflow::kNull, a value that becomes NULL is an error.
class Conversion {
 public:
  explicit Conversion(Overflow overflow, std::string_view column = "") : overflow_(overflow), column_(column) {}

  [[nodiscard]] Result<ArrayPtr> Apply(const ArrayPtr& values, const Type& from, const Type& to) const {
    if (from == to) return values;
    if (from.kind() == TypeKind::kVoid || values->length() == 0) return warehouse::MakeNulls(to, values->length());
    if (!from.IsPrimitive()) return ApplyToChildren(*values, from, to);
    TRY_ASSIGN(ArrayPtr result, CastPrimitives(values, from, to, overflow_));
    if (overflow_ == Overflow::kNull && result->null_count() != values->null_count())
      return Loss(*values, *result, from, to);
    return result;
  }

 private:
  // Converts only the children's rows that the values use, for the others need not fit.
  [[nodiscard]] Result<ArrayPtr> ApplyToChildren(const arrow::Array& values, const Type& from, const Type& to) const {
    const warehouse::NullView nulls(values);
    const bool is_struct = from.kind() == TypeKind::kStruct;
    Selection used;
    std::vector<int32_t> offsets{0};
    for (int64_t row = 0; row < values.length(); ++row) {
      if (is_struct) {
        used.push_back(nulls[row] ? warehouse::kNoRow : static_cast<uint32_t>(row));
        continue;
      }
      const int32_t* bounds = warehouse::Values<int32_t>(values) + row;
      for (int32_t i = bounds[0]; !nulls[row] && i < bounds[1]; ++i) used.push_back(static_cast<uint32_t>(i));
      offsets.push_back(static_cast<int32_t>(used.size()));
    }
    std::vector<ArrayPtr> children = warehouse::Children(values);
    for (size_t i = 0; i < children.size(); ++i) {
      TRY_ASSIGN(const ArrayPtr child, warehouse::Take(*children[i], used));
      TRY_ASSIGN(children[i], Apply(child, from.fields()[i].type, to.fields()[i].type));
    }
    if (to.kind() == TypeKind::kMap && children[0]->null_count() > 0) {
      return Fail(Code::kInvalidArgument, "a key of a {} would become NULL in a {}", from.ToString(), to.ToString());
    }
    warehouse::Validity validity(values.length());
    validity.CopyNulls(values);
    if (is_struct) return warehouse::MakeStruct(to, validity, children);
    return warehouse::MakeCollection(to, validity, offsets, children);
  }

  [[nodiscard]] std::unexpected<Error> Loss(const arrow::Array& values, const arrow::Array& result, const Type& from,
                                            const Type& to) const {
    int64_t row = 0;
    while (values.IsNull(row) || result.IsValid(row)) ++row;
    std::string text;
    warehouse::PrintValue(text, from, values, row);
    const std::string_view shown = warehouse::FitToType(text, Type::Varchar(kMaxQuotedCharacters));
    return Fail(Code::kInvalidArgument, "column {}: the value '{}{}' does not fit in {}; CAST it to convert it anyway",
                column_, shown, shown.size() < text.size() ? "..." : "", to.ToString());
  }

  Overflow overflow_;
  std::string column_;
};

Result<ExprPtr> MakeConversion(Call call, const Type& to, Conversion conversion) {
  const Type from = call.type(0);
  if (from == to) return call.args[0];
  if (!CanCast(from, to))
    return Fail(Code::kInvalidArgument, "cannot convert {} to {}", from.ToString(), to.ToString());
  return call.Finish(to,
                     [from, to, conversion = std::move(conversion)](Vectors args, int64_t rows) -> Result<ArrayPtr> {
                       TRY_ASSIGN(const ArrayPtr values, args[0].Expand(rows));
                       return conversion.Apply(values, from, to);
                     });
}

template <TypeKind Kind>
Result<ExprPtr> BindShorthand(Call& call) {
  TRY(call.CheckCount(1, 1));
  return MakeCast(call.args[0], Type(Kind));
}

}  // namespace

Result<ExprPtr> MakeCast(ExprPtr value, const Type& type) {
  return MakeConversion({.name = kCastName, .args = {std::move(value)}}, type, Conversion(Overflow::kAsHive));
}

Result<ExprPtr> MakeClampingCast(ExprPtr value, const Type& type) {
  if (type.IsPrimitive() && type.kind() != TypeKind::kDecimal) return MakeCast(std::move(value), type);
  return MakeConversion({.name = kClampingCastName, .args = {std::move(value)}}, type, Conversion(Overflow::kClamp));
}

Result<ExprPtr> MakeCheckedCast(ExprPtr value, const Type& type, std::string_view column) {
  if (value->type == type) return value;
  Result<ExprPtr> cast = MakeConversion({.name = kCheckedCastName, .args = {std::move(value), MakeString(column)}},
                                        type, Conversion(Overflow::kNull, column));
  if (!cast) return Fail(cast.error().code, "column {}: {}", column, cast.error().message);
  return cast;
}

Result<ArrayPtr> CastForComparison(const ArrayPtr& values, const Type& from, const Type& to) {
  return Conversion(Overflow::kClamp).Apply(values, from, to);
}

void RegisterCasts(Registry& registry) {
  registry.Add({"boolean", "boolean(x)", "CAST(x AS BOOLEAN)."}, BindShorthand<TypeKind::kBoolean>);
  registry.Add({"tinyint", "tinyint(x)", "CAST(x AS TINYINT)."}, BindShorthand<TypeKind::kTinyInt>);
  registry.Add({"smallint", "smallint(x)", "CAST(x AS SMALLINT)."}, BindShorthand<TypeKind::kSmallInt>);
  registry.Add({"int", "int(x)", "CAST(x AS INT)."}, BindShorthand<TypeKind::kInt>);
  registry.Add({"bigint", "bigint(x)", "CAST(x AS BIGINT)."}, BindShorthand<TypeKind::kBigInt>);
  registry.Add({"float", "float(x)", "CAST(x AS FLOAT)."}, BindShorthand<TypeKind::kFloat>);
  registry.Add({"double", "double(x)", "CAST(x AS DOUBLE)."}, BindShorthand<TypeKind::kDouble>);
  registry.Add({"decimal", "decimal(x)", "CAST(x AS DECIMAL(10,0))."}, BindShorthand<TypeKind::kDecimal>);
  registry.Add({"string", "string(x)", "CAST(x AS STRING)."}, BindShorthand<TypeKind::kString>);
  registry.Add({"binary", "binary(x)", "CAST(x AS BINARY)."}, BindShorthand<TypeKind::kBinary>);
  registry.Add({"date", "date(x)", "CAST(x AS DATE)."}, BindShorthand<TypeKind::kDate>);
  registry.Add({"timestamp", "timestamp(x)", "CAST(x AS TIMESTAMP)."}, BindShorthand<TypeKind::kTimestamp>);
  registry.Add({"interval_year_month", "interval_year_month(s)", "The interval that a string such as '1-6' spells."},
               BindShorthand<TypeKind::kIntervalYearMonth>);
  registry.Add({"interval_day_time", "interval_day_time(s)", "The interval that a string such as '2 12:00:00' spells."},
               BindShorthand<TypeKind::kIntervalDayTime>);
}

}  // namespace skep::mrexec

#include "mrexec/expr/conversions.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "mrexec/functions/cast.h"
#include "warehouse/types/arrays.h"

namespace skep::mrexec {
namespace {

using warehouse::kMaxDecimalPrecision;
using TypeRule = Result<Type> (*)(const Type&, const Type&);

// Hive ranks DECIMAL between the integers and FLOAT.
Type WiderNumber(const Type& a, const Type& b) {
  if (a.IsFloating() != b.IsFloating()) return a.IsFloating() ? a : b;
  if (a.kind() != TypeKind::kDecimal && b.kind() != TypeKind::kDecimal) return a.kind() > b.kind() ? a : b;
  const Type x = AsDecimal(a);
  const Type y = AsDecimal(b);
  const int whole = std::max(x.precision() - x.scale(), y.precision() - y.scale());
  const int scale = std::min(std::max(x.scale(), y.scale()), kMaxDecimalPrecision - whole);
  return Type::Decimal(whole + scale, scale);
}

Type WiderString(const Type& a, const Type& b) {
  if (a.kind() == b.kind()) return a.length() > b.length() ? a : b;
  return Type(TypeKind::kString);
}

bool SameShape(const Type& a, const Type& b) {
  return !a.IsPrimitive() && a.kind() == b.kind() && a.IsUnion() == b.IsUnion() &&
         a.fields().size() == b.fields().size();
}

Result<Type> MergeFields(const Type& a, const Type& b, TypeRule rule) {
  std::vector<Type> children(a.fields().size());
  for (size_t i = 0; i < children.size(); ++i) {
    TRY_ASSIGN(children[i], rule(a.fields()[i].type, b.fields()[i].type));
  }
  return a.WithChildren(children);
}

// The literal as a value of `type`, or null unless that is exactly the same value.
ExprPtr Reinterpret(const ExprPtr& literal, const Type& type) {
  const Type& from = literal->type;
  const bool exact_number = type.IsInteger() || type.kind() == TypeKind::kDecimal;
  const bool exact = exact_number || type.kind() == TypeKind::kDate;
  const bool readable = (type.kind() == TypeKind::kDate && from.kind() == TypeKind::kTimestamp) ||
                        (type.kind() == TypeKind::kChar && from.IsString()) ||
                        (exact_number && (from.IsString() || from.IsInteger() || from.kind() == TypeKind::kDecimal));
  if (!readable) return nullptr;
  ExprPtr converted = MakeCheckedCast(literal, type, "").value_or(nullptr);
  if (converted == nullptr || !converted->IsLiteral()) return nullptr;
  if (!exact) return converted;
  // The checked cast may have rounded.
  const Type original = from.IsString() ? Type(TypeKind::kDouble) : from;
  const ExprPtr before = MakeCast(literal, original).value_or(nullptr);
  const ExprPtr after = MakeCast(converted, original).value_or(nullptr);
  return before != nullptr && after != nullptr && Equal(*before, *after) ? converted : nullptr;
}

}  // namespace

Type AsDecimal(const Type& type) {
  switch (type.kind()) {
    case TypeKind::kTinyInt:
      return Type::Decimal(3, 0);
    case TypeKind::kSmallInt:
      return Type::Decimal(5, 0);
    case TypeKind::kInt:
      return Type::Decimal(10, 0);
    case TypeKind::kBigInt:
      return Type::Decimal(19, 0);
    default:
      return type;
  }
}

Result<Type> CommonType(const Type& a, const Type& b) {
  if (a == b || b.kind() == TypeKind::kVoid) return a;
  if (a.kind() == TypeKind::kVoid) return b;
  if (a.IsNumeric() && b.IsNumeric()) return WiderNumber(a, b);
  if (a.IsString() && b.IsString()) return WiderString(a, b);
  if (IsTemporal(a) && IsTemporal(b)) return Type(TypeKind::kTimestamp);
  if (a.IsString() || b.IsString()) {
    const Type& other = a.IsString() ? b : a;
    if (other.IsNumeric() || IsTemporal(other)) return Type(TypeKind::kString);
  }
  if (SameShape(a, b)) return MergeFields(a, b, CommonType);
  return Fail(Code::kInvalidArgument, "{} and {} have no common type", a.ToString(), b.ToString());
}

Result<Type> ComparisonType(const Type& a, const Type& b) {
  if (a == b || a.kind() == TypeKind::kVoid || b.kind() == TypeKind::kVoid) return CommonType(a, b);
  if (SameShape(a, b)) return MergeFields(a, b, ComparisonType);
  if (a.IsNumeric() && b.IsNumeric()) {
    Type wider = WiderNumber(a, b);
    if (wider.kind() != TypeKind::kDecimal) return wider;
    // No digit after the point may be lost. A value with too many before it is clamped, which keeps the order.
    return Type::Decimal(wider.precision(), std::max(a.scale(), b.scale()));
  }
  if ((a.IsString() && b.IsString()) || (IsTemporal(a) && IsTemporal(b))) return CommonType(a, b);
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    const bool boolean = y.kind() == TypeKind::kBoolean;
    if (x.IsString() && (IsTemporal(y) || y.IsInterval() || boolean || y.kind() == TypeKind::kBinary)) return y;
    if (x.IsNumeric() && (y.IsString() || boolean || y.kind() == TypeKind::kTimestamp)) return Type(TypeKind::kDouble);
  }
  return Fail(Code::kInvalidArgument, "cannot compare {} with {}", a.ToString(), b.ToString());
}

Result<Type> UnifyForComparison(Call& call, std::span<const size_t> positions) {
  // A literal takes the other side's type if it can: that is exact for `id = '9007199254740993'`, and spares a cast.
  const auto subject = std::ranges::find_if(positions, [&](size_t i) { return !call.args[i]->IsLiteral(); });
  const Type preferred = call.type(subject == positions.end() ? positions.front() : *subject);
  // Hive drops a string's trailing spaces beside a CHAR column, but not beside a CHAR constant.
  const bool reinterpret = subject != positions.end() || preferred.kind() != TypeKind::kChar;
  Type common;
  for (const size_t i : positions) {
    if (reinterpret && call.args[i]->IsLiteral() && call.type(i) != preferred) {
      if (ExprPtr same = Reinterpret(call.args[i], preferred)) call.args[i] = std::move(same);
    }
    TRY_ASSIGN(common, ComparisonType(common, call.type(i)));
  }
  if (common.kind() == TypeKind::kVoid) common = Type(TypeKind::kBoolean);
  for (const size_t i : positions) {
    TRY_ASSIGN(call.args[i], MakeClampingCast(call.args[i], common));
  }
  return common;
}

Result<Type> UnifyForComparison(Call& call) {
  std::vector<size_t> positions(call.args.size());
  std::ranges::iota(positions, size_t{0});
  return UnifyForComparison(call, positions);
}

}  // namespace skep::mrexec

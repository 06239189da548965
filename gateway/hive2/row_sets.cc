#include "gateway/hive2/row_sets.h"

#include <utf8proc.h>

#include "warehouse/types/print.h"
#include "warehouse/types/value_text.h"

namespace skep::gateway {
namespace {

using warehouse::TypeKind;
using warehouse::ValueView;

// In the order of the kinds.
constexpr auto kJdbcTypes = std::to_array<JdbcType>({
    {TypeKind::kVoid, 16, "VOID", 0},
    {TypeKind::kBoolean, 0, "BOOLEAN", 16},
    {TypeKind::kTinyInt, 1, "TINYINT", -6, 3},
    {TypeKind::kSmallInt, 2, "SMALLINT", 5, 5},
    {TypeKind::kInt, 3, "INT", 4, 10},
    {TypeKind::kBigInt, 4, "BIGINT", -5, 19},
    {TypeKind::kFloat, 5, "FLOAT", 6, 7},
    {TypeKind::kDouble, 6, "DOUBLE", 8, 15},
    {TypeKind::kDecimal, 15, "DECIMAL", 3, warehouse::kMaxDecimalPrecision},
    {TypeKind::kString, 7, "STRING", 12, INT32_MAX},
    {TypeKind::kVarchar, 18, "VARCHAR", 12, warehouse::kMaxVarcharLength},
    {TypeKind::kChar, 19, "CHAR", 1, warehouse::kMaxCharLength},
    {TypeKind::kBinary, 9, "BINARY", -2, INT32_MAX},
    {TypeKind::kDate, 17, "DATE", 91, 10},
    {TypeKind::kTimestamp, 8, "TIMESTAMP", 93, 29},
    {TypeKind::kIntervalYearMonth, 20, "INTERVAL_YEAR_MONTH", 1111},
    {TypeKind::kIntervalDayTime, 21, "INTERVAL_DAY_TIME", 1111},
    {TypeKind::kArray, 10, "ARRAY", 2003},
    {TypeKind::kMap, 11, "MAP", 2000},
    {TypeKind::kStruct, 12, "STRUCT", 2002},
});

hs2::PrimitiveType ToPrimitiveType(const warehouse::Type& type) {
  hs2::PrimitiveType primitive;
  primitive.id = JdbcTypeOf(type).hive_id;
  const auto qualify = [&](const std::string& name, int value) {
    primitive.__isset.qualifiers = true;
    primitive.qualifiers.values[name].__set_number(value);
  };
  if (type.kind() == TypeKind::kDecimal) {
    qualify("precision", type.precision());
    qualify("scale", type.scale());
  } else if (type.kind() == TypeKind::kVarchar || type.kind() == TypeKind::kChar) {
    qualify("characterMaximumLength", type.length());
  }
  return primitive;
}

// One column of a page.
struct PageColumn {
  const warehouse::Type& type;
  std::span<const warehouse::Batch> batches;
  size_t index;

  // Returns true, for the union's flag.
  template <typename Out, typename Get>
  bool CopyTo(Out& out, Get get) const {
    size_t rows = 0;
    for (const warehouse::Batch& batch : batches) rows += batch.rows;
    out.values.resize(rows);
    out.nulls.assign((rows + 7) / 8, '\0');
    for (size_t at = 0; const warehouse::Batch& batch : batches) {
      const ValueView view(type, *batch.columns[index]);
      for (int64_t row = 0; row < batch.rows; ++row, ++at) {
        if (view.IsNull(row)) {
          out.nulls[at / 8] = static_cast<char>(out.nulls[at / 8] | (1 << (at % 8)));
        } else {
          out.values[at] = std::invoke(get, view, row);
        }
      }
    }
    return true;
  }
};

// 0.1 as a FLOAT is 0.1 to the client, and not 0.10000000149.
double WidenedByDigits(const ValueView& view, int64_t row) {
  std::string digits;
  view.AppendPrimitive(digits, row);
  return *warehouse::ParseDouble(digits);
}

std::string PrintedValue(const ValueView& view, int64_t row) {
  std::string text;
  warehouse::PrintValue(text, view, row);
  MakeValidUtf8(text);
  return text;
}

void FillColumn(const PageColumn& values, hs2::Column& column) {
  auto& has = column.__isset;
  switch (values.type.kind()) {
    case TypeKind::kBoolean:
      has.bools = values.CopyTo(column.bools, &ValueView::GetBool);
      break;
    case TypeKind::kTinyInt:
      has.bytes = values.CopyTo(column.bytes, &ValueView::Get<int8_t>);
      break;
    case TypeKind::kSmallInt:
      has.shorts = values.CopyTo(column.shorts, &ValueView::Get<int16_t>);
      break;
    case TypeKind::kInt:
      has.ints = values.CopyTo(column.ints, &ValueView::Get<int32_t>);
      break;
    case TypeKind::kBigInt:
      has.longs = values.CopyTo(column.longs, &ValueView::Get<int64_t>);
      break;
    case TypeKind::kFloat:
      has.doubles = values.CopyTo(column.doubles, WidenedByDigits);
      break;
    case TypeKind::kDouble:
      has.doubles = values.CopyTo(column.doubles, &ValueView::Get<double>);
      break;
    case TypeKind::kBinary:
      has.binaries = values.CopyTo(column.binaries, &ValueView::GetString);
      break;
    default:
      has.strings = values.CopyTo(column.strings, PrintedValue);
  }
}

}  // namespace

std::span<const JdbcType> JdbcTypes() { return kJdbcTypes; }

const JdbcType& JdbcTypeOf(const warehouse::Type& type) { return kJdbcTypes.at(std::to_underlying(type.kind())); }

hs2::Schema ToSchema(std::span<const warehouse::Column> columns) {
  hs2::Schema schema;
  for (const warehouse::Column& column : columns) {
    hs2::ColumnDescription& description = schema.columns.emplace_back();
    description.name = column.name;
    MakeValidUtf8(description.name);
    description.position = static_cast<int32_t>(schema.columns.size());
    description.type.entries.emplace_back().primitive = ToPrimitiveType(column.type);
  }
  return schema;
}

hs2::RowSet ToRowSet(std::span<const warehouse::Column> columns, std::span<const warehouse::Batch> batches) {
  hs2::RowSet rows;
  rows.columns.resize(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) FillColumn({columns[i].type, batches, i}, rows.columns[i]);
  return rows;
}

hs2::RowSet LogRowSet(std::vector<std::string> lines) {
  std::ranges::for_each(lines, MakeValidUtf8);
  hs2::RowSet rows;
  hs2::Column& column = rows.columns.emplace_back();
  column.__isset.strings = true;
  column.strings.values = std::move(lines);
  return rows;
}

void MakeValidUtf8(std::string& text) {
  if (std::ranges::all_of(text, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; })) return;
  std::string valid;
  for (std::string_view rest = text; !rest.empty();) {
    int32_t code = 0;
    const ssize_t size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(rest.data()), std::ssize(rest), &code);
    valid += size > 0 ? rest.substr(0, size) : "\uFFFD";
    rest.remove_prefix(std::max<ssize_t>(size, 1));
  }
  text = std::move(valid);
}

}  // namespace skep::gateway

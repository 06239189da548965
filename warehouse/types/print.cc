#include "warehouse/types/print.h"

#include <vector>

#include "common/java_text.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace {

void AppendJsonPrimitive(std::string& out, const ValueView& values, int64_t row) {
  const Type& type = values.type();
  if (type.kind() == TypeKind::kDecimal) {
    AppendTrimmedDecimal(out, values.Get<Int128>(row), type.scale());
  } else if (type.kind() == TypeKind::kString || type.kind() == TypeKind::kVarchar) {
    AppendJsonString(out, values.GetString(row));
  } else if (type.kind() == TypeKind::kChar || type.kind() == TypeKind::kDate || type.kind() == TypeKind::kTimestamp) {
    std::string text;
    values.AppendPrimitive(text, row);
    AppendJsonString(out, text);
  } else {
    values.AppendPrimitive(out, row);
  }
}

void AppendJson(std::string& out, const ValueView& values, int64_t row) {
  const Type& type = values.type();
  const std::vector<ValueView>& children = values.children();
  if (values.IsNull(row)) {
    out += "null";
  } else if (type.IsPrimitive()) {
    AppendJsonPrimitive(out, values, row);
  } else if (type.IsUnion()) {
    out += Format("{{{}:", values.Tag(row));
    AppendJson(out, values.Chosen(row), row);
    out += '}';
  } else if (type.kind() == TypeKind::kStruct) {
    out += '{';
    for (size_t i = 0; i < children.size(); ++i) {
      if (i > 0) out += ',';
      AppendJsonString(out, type.fields()[i].name);
      out += ':';
      AppendJson(out, children[i], row);
    }
    out += '}';
  } else {
    const bool is_map = type.kind() == TypeKind::kMap;
    out += is_map ? '{' : '[';
    for (int64_t i = values.Begin(row); i < values.End(row); ++i) {
      if (i > values.Begin(row)) out += ',';
      if (is_map) {
        AppendJson(out, children.front(), i);
        out += ':';
      }
      AppendJson(out, children.back(), i);
    }
    out += is_map ? '}' : ']';
  }
}

}  // namespace

void PrintValue(std::string& out, const ValueView& values, int64_t row) {
  if (values.IsNull(row)) {
    out += "NULL";
  } else if (values.type().IsPrimitive()) {
    values.AppendPrimitive(out, row);
  } else {
    AppendJson(out, values, row);
  }
}

void PrintValue(std::string& out, const Type& type, const arrow::Array& array, int64_t row) {
  PrintValue(out, ValueView(type, array), row);
}

std::vector<ValueView> ViewsOf(std::span<const Column> columns, const Batch& batch) {
  std::vector<ValueView> views;
  views.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) views.emplace_back(columns[i].type, *batch.columns[i]);
  return views;
}

void PrintRows(std::string& out, std::span<const Type> types, const Batch& batch) {
  CHECK(types.size() == batch.columns.size());
  std::vector<ValueView> columns;
  columns.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i) columns.emplace_back(types[i], *batch.columns[i]);
  for (int64_t row = 0; row < batch.rows; ++row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i > 0) out += '\t';
      PrintValue(out, columns[i], row);
    }
    out += '\n';
  }
}

}  // namespace skep::warehouse

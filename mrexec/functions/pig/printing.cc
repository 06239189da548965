// Values as Pig prints and stores them.

#include <absl/strings/str_replace.h>

#include "mrexec/functions/pig/pig_functions.h"
#include "warehouse/formats/text/dialect.h"
#include "warehouse/types/value_text.h"
#include "warehouse/types/value_view.h"

namespace skep::mrexec {
namespace {

using warehouse::ValueView;

void AppendPigValue(std::string& out, const ValueView& values, int64_t row);

using Quoter = void (*)(std::string& out, size_t start, std::string_view separator);

// The fields of a tuple, or the parts of a bag or a map.
void AppendParts(std::string& out, const ValueView& values, int64_t row, std::string_view separator,
                 Quoter quote = nullptr) {
  const std::vector<ValueView>& children = values.children();
  const auto append = [&](const ValueView& part, int64_t index) {
    const size_t start = out.size();
    AppendPigValue(out, part, index);
    if (quote != nullptr) quote(out, start, separator);
  };
  if (values.type().kind() == TypeKind::kStruct) {
    for (const ValueView& field : children) {
      if (&field != &children.front()) out += separator;
      append(field, row);
    }
    return;
  }
  for (int64_t first = values.Begin(row), end = values.End(row), part = first; part < end; ++part) {
    if (part > first) out += separator;
    append(children.front(), part);
    if (children.size() == 1) continue;
    out += '#';
    AppendPigValue(out, children.back(), part);
  }
}

void AppendPigValue(std::string& out, const ValueView& values, int64_t row) {
  if (values.IsNull(row)) return;
  const Type& type = values.type();
  if (type.kind() == TypeKind::kString) {
    out += values.GetString(row);
  } else if (type.kind() == TypeKind::kTimestamp) {
    AppendIsoTime(out, values.Get<Timestamp>(row));
  } else if (type.kind() == TypeKind::kDecimal && type.precision() == warehouse::kMaxDecimalPrecision) {
    // Only a table's column has a scale that its author chose.
    warehouse::AppendTrimmedDecimal(out, values.Get<Int128>(row), type.scale());
  } else if (type.IsPrimitive()) {
    values.AppendPrimitive(out, row);
  } else {
    std::string_view brackets = type.kind() == TypeKind::kMap ? "[]" : "()";
    if (type.kind() == TypeKind::kArray && !type.element().IsPrimitive()) brackets = "{}";
    out += brackets.front();
    AppendParts(out, values, row, ",");
    out += brackets.back();
  }
}

// Gives the text that `append` makes of each value of the first argument.
template <typename Append>
Result<ExprPtr> FinishPrinting(Call& call, Append append) {
  const Type text(TypeKind::kString);
  return call.Finish(text, [=, type = call.type(0)](Vectors args, int64_t rows) {
    const ValueView values(type, *args[0].array);
    std::string out;
    return MapRows<RowNumber>(text, args.first(1), rows, [&](RowNumber row) -> Result<std::string_view> {
      out.clear();
      TRY(append(out, values, row.index & args[0].mask()));
      return out;
    });
  });
}

Result<ExprPtr> BindText(Call& call) {
  TRY(call.CheckCount(1, 1));
  return FinishPrinting(call, [](std::string& out, const ValueView& values, int64_t row) {
    AppendPigValue(out, values, row);
    return Result<void>();
  });
}

Result<ExprPtr> BindLine(Call& call) {
  TRY(call.CheckCount(2, 2));
  if (call.type(0).IsPrimitive()) return call.Mismatch(0, "a tuple");
  TRY_ASSIGN(const std::string_view separator, call.ConstantString(1));
  return FinishPrinting(
      call,
      [separator = std::string(separator)](std::string& out, const ValueView& values, int64_t row) -> Result<void> {
        AppendParts(out, values, row, separator);
        if (!out.contains('\n') && !out.contains('\r')) return {};
        return Fail(Code::kInvalidArgument,
                    "the row '{}' holds a line break, and would read back as two; REPLACE it, or use CSVExcelStorage",
                    warehouse::Printable(out));
      });
}

// Puts the end of `out`, from `start`, in quotes if it needs them.
void QuoteCsvField(std::string& out, size_t start, std::string_view separator) {
  const std::string_view field = std::string_view(out).substr(start);
  if (!field.contains(separator) && field.find_first_of("\"\r\n") == std::string_view::npos) return;
  const std::string doubled = absl::StrReplaceAll(field, {{"\"", "\"\""}});
  out.resize(start);
  out.append(1, '"').append(doubled).append(1, '"');
}

Result<ExprPtr> BindCsvLine(Call& call) {
  TRY(call.CheckCount(2, 2));
  if (call.type(0).IsPrimitive()) return call.Mismatch(0, "a tuple");
  TRY_ASSIGN(const std::string_view separator, call.ConstantString(1));
  return FinishPrinting(call,
                        [separator = std::string(separator)](std::string& out, const ValueView& values, int64_t row) {
                          AppendParts(out, values, row, separator, QuoteCsvField);
                          return Result<void>();
                        });
}

}  // namespace

void RegisterPigPrinting(Registry& registry) {
  registry.Add({"pig.text", "pig.text(x)", "x as Pig prints it."}, BindText);
  registry.Add({"pig.line", "pig.line(tuple, separator)", "The line that PigStorage writes."}, BindLine);
  registry.Add({"pig.csvline", "pig.csvline(tuple, separator)", "The row that CSVExcelStorage writes."}, BindCsvLine);
}

}  // namespace skep::mrexec

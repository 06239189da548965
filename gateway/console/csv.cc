#include "gateway/console/csv.h"

#include "common/text.h"
#include "warehouse/types/print.h"

namespace skep::gateway::console {
namespace {

constexpr size_t kCsvPieceBytes = 256 << 10;

bool LooksLikeFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = Trim(text);
  if (text.empty() || !std::string_view("=+-@").contains(text.front())) return false;
  const bool is_negative_number =
      text.size() > 1 && text.front() == '-' && text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return !is_negative_number;
}

void AppendTextField(std::string& out, std::string_view text) {
  out += LooksLikeFormula(text) ? "\"'" : "\"";
  for (size_t quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    out += text.substr(0, quote + 1);
    out += '"';
    text.remove_prefix(quote + 1);
  }
  out += text;
  out += '"';
}

}  // namespace

Result<void> WriteCsv(const KeptResult& result, Sink& sink) {
  std::string out = "\xEF\xBB\xBF";
  const auto end_line = [&] { out.replace(out.size() - 1, 1, "\r\n"); };
  for (const warehouse::Column& column : result.columns()) {
    AppendTextField(out, column.name);
    out += ',';
  }
  end_line();
  std::string text;
  TRY(result.Read(0, INT64_MAX, [&](std::span<const warehouse::ValueView> values, int64_t row) -> Result<void> {
    for (const warehouse::ValueView& value : values) {
      if (value.IsNull(row)) {
        // Readers skip a line that is empty.
        if (values.size() == 1) out += "\"\"";
      } else if (value.type().IsNumeric()) {
        warehouse::PrintValue(out, value, row);
      } else {
        text.clear();
        warehouse::PrintValue(text, value, row);
        AppendTextField(out, text);
      }
      out += ',';
    }
    end_line();
    if (out.size() < kCsvPieceBytes) return {};
    TRY(sink.Write(out));
    out.clear();
    return {};
  }));
  return sink.Write(out);
}

}  // namespace skep::gateway::console

#include "ingest/files/csv_layout.h"

#include <algorithm>

#include "common/text.h"
#include "ingest/files/column_profile.h"
#include "ingest/table_load.h"
#include "warehouse/formats/csv/csv_grammar.h"
#include "warehouse/formats/text/line_reader.h"

namespace skep::ingest {
namespace {

using warehouse::Printable;
using warehouse::TrimCell;

// In the order in which they win a tie: a comma is the likeliest to be part of a value.
constexpr std::string_view kDelimiters = "\t;,|\001";
// Stands for the quote of a file that has none.
constexpr char kNoQuote = '\x7f';
constexpr size_t kSampledRows = 1000;
constexpr size_t kMostTitleRows = 50;
constexpr size_t kMostFields = 10'000;

struct SampledRow {
  size_t Filled() const {
    return std::ranges::count_if(cells, [](std::string_view cell) { return !TrimCell(cell).empty(); });
  }
  // Up to the last cell that is filled.
  size_t Reach() const {
    size_t reach = cells.size();
    while (reach > 0 && TrimCell(cells[reach - 1]).empty()) --reach;
    return reach;
  }

  std::vector<std::string> cells;
  bool quotes_all = true;
  uint32_t lines_before = 0;
  uint32_t lines_through = 0;
};
using SampledRows = std::vector<SampledRow>;

Result<std::string> ReadSample(const SourceFile& file, size_t least_lines) {
  constexpr size_t kMostBytes = 4 << 20;
  pb::Split whole;
  whole.set_length(file.bytes().length);
  TRY_ASSIGN(warehouse::LineReader reader, warehouse::LineReader::Open({}, file.bytes(), whole));
  std::string sample;
  for (size_t lines = 0; lines < least_lines && sample.size() < kMostBytes;) {
    TRY_ASSIGN(const std::span<char> piece, reader.Next());
    if (piece.empty()) break;
    sample.append(piece.begin(), piece.end());
    lines += std::ranges::count_if(piece, warehouse::IsLineBreak);
  }
  return sample;
}

SampledRows SplitRows(const std::string& sample, const CsvLayout& layout, size_t most) {
  pb::CsvSyntax syntax;
  syntax.set_separator(std::string(1, layout.delimiter));
  syntax.set_quote(std::string(1, layout.quote));
  syntax.set_escape(layout.escape);
  const warehouse::CsvGrammar grammar(syntax);
  std::string text = sample;
  std::vector<uint32_t> marks(text.size());
  marks.resize(grammar.Scan(text, /*starts_in_quotes=*/false, marks.data()).marks);
  SampledRows rows;
  SampledRow row;
  size_t line_start = 0;
  for (uint32_t begin = 0; const uint32_t next : marks) {
    const bool ends_row = text[next - 1] == '\n';
    const uint32_t end = next - 1 - (ends_row && next - 1 > begin && text[next - 2] == '\r' ? 1 : 0);
    row.quotes_all &= text[begin] == layout.quote;
    const warehouse::Field field = grammar.Unquote(text.data(), {.begin = std::exchange(begin, next), .end = end});
    if (row.cells.size() <= kMostFields) row.cells.push_back(text.substr(field.begin, field.size()));
    if (!ends_row) continue;
    for (; line_start < next; ++row.lines_through) line_start = warehouse::FindNextLine(sample, line_start);
    rows.push_back(std::exchange(row, {.lines_before = row.lines_through, .lines_through = row.lines_through}));
    if (rows.size() == most) break;
  }
  return rows;
}

// High if, from the first row that the delimiter parts, it parts every row, and none into more fields than most have.
int64_t Regularity(std::span<const SampledRow> rows) {
  std::map<size_t, int64_t> rows_of_width;
  int64_t unparted = 0;
  for (const SampledRow& row : rows) {
    if (row.cells.size() > 1) ++rows_of_width[row.cells.size()];
    if (row.cells.size() == 1 && row.Filled() > 0 && !rows_of_width.empty()) ++unparted;
  }
  if (rows_of_width.empty()) return 0;
  const auto usual = std::ranges::max_element(rows_of_width, {}, [](const auto& entry) { return entry.second; });
  const size_t first =
      std::ranges::find_if(rows, [](const SampledRow& row) { return row.cells.size() > 1; })->cells.size();
  int64_t score = -2 * unparted;
  for (const auto& [width, count] : rows_of_width) {
    score += width == usual->first || width == first ? 2 * count : (width < first ? count : -count);
  }
  return score;
}

char FindDelimiter(const std::string& sample, CsvLayout layout, size_t skip) {
  char best = ',';
  int64_t best_score = 0;
  for (const char delimiter : kDelimiters) {
    if (!sample.contains(delimiter) || delimiter == layout.quote) continue;
    layout.delimiter = delimiter;
    const SampledRows rows = SplitRows(sample, layout, skip + kSampledRows);
    const int64_t score = Regularity(std::span(rows).subspan(std::min(skip, rows.size())));
    if (score > best_score) best = delimiter;
    best_score = std::max(best_score, score);
  }
  return best;
}

// The first cell that holds a number or a date, unless such cells are years that head their columns.
std::optional<std::string> FindDatum(const SampledRow& row) {
  std::vector<std::string> data;
  for (const std::string& cell : row.cells) {
    ColumnProfile profile;
    profile.Add(cell, 0);
    if (profile.point.has_usual_number || profile.comma.has_usual_number || profile.code ||
        profile.day_first.possible() || profile.month_first.possible()) {
      data.emplace_back(TrimCell(cell));
    }
  }
  const auto is_year = [](std::string_view cell) { return ParseInt(cell) >= 1900 && ParseInt(cell) <= 2100; };
  const auto out_of_step = [](std::string_view a, std::string_view b) { return ParseInt(a) >= ParseInt(b); };
  const bool years = data.size() > 1 && std::ranges::all_of(data, is_year) &&
                     std::ranges::adjacent_find(data, out_of_step) == data.end();
  return data.empty() || years ? std::nullopt : std::optional(data.front());
}

// Whether row `at` is a title, or the like, above row `header`.
bool IsTitle(const SampledRows& rows, size_t at, size_t header) {
  const size_t filled = rows[at].Filled();
  if (filled == 0 || rows[at].cells.front().starts_with("# ")) return true;
  if (filled >= rows[header].Filled()) return false;
  // A data frame's index has no title.
  if (filled == 1) return !rows[at].cells.front().empty() || rows[header].Filled() > 2;
  const auto between = std::span(rows).subspan(at + 1, header - at - 1);
  return 2 * filled <= rows[header].Filled() || std::ranges::contains(between, 0, &SampledRow::Filled);
}

// The first row that is as wide as the table, if only titles are above it. Otherwise the first that is filled.
size_t FindFirstRow(const SampledRows& rows) {
  const size_t first = std::ranges::find_if(rows, &SampledRow::Filled) - rows.begin();
  std::vector<size_t> reaches;
  for (const SampledRow& row : rows) {
    if (row.Filled() > 0) reaches.push_back(row.Reach());
  }
  if (reaches.empty()) return first;
  std::ranges::sort(reaches);
  const size_t usual = reaches[reaches.size() / 2];
  for (size_t header = first; header < std::min(rows.size(), first + kMostTitleRows); ++header) {
    const SampledRow& row = rows[header];
    if (row.Reach() < usual || row.Filled() == 0 || row.cells.front().starts_with("# ")) continue;
    bool below_titles = true;
    for (size_t at = first; at < header; ++at) below_titles &= IsTitle(rows, at, header);
    return below_titles ? header : first;
  }
  return first;
}

Result<void> ReadPunctuation(const pb::FileImport& options, CsvLayout& layout) {
  for (const std::string* mark : {&options.delimiter(), &options.quote(), &options.escape()}) {
    if (mark->size() > 1) return Fail(Code::kInvalidArgument, "'{}' is not one ASCII character", Printable(*mark));
  }
  if (options.has_quote()) layout.quote = options.quote().empty() ? kNoQuote : options.quote().front();
  layout.escape = options.escape();
  layout.footer_lines = options.skip_footer();
  return {};
}

// Takes the titles from row `first`, unless it holds data.
Result<void> PlaceHeader(const SampledRows& rows, size_t first, size_t least, const pb::FileImport& options,
                         CsvLayout& layout) {
  const SampledRow& row = rows[first];
  const auto above = std::span(rows).subspan(least, first - least);
  const auto title = std::ranges::find_if(above, &SampledRow::Filled);
  const std::optional<std::string> datum = options.has_header() ? std::nullopt : FindDatum(row);
  if (title != above.end()) {
    const std::string text = Printable(Trim(Join(title->cells, " ")));
    if (datum) {
      return Fail(Code::kInvalidArgument,
                  "cannot tell which row is the header: '{}' has fewer fields than row {}, which holds '{}'. Give the "
                  "number of rows above the header with --skip, or the delimiter with --delimiter",
                  text, first + 1, Printable(*datum));
    }
    layout.remarks.push_back(
        Format("Left out {} row(s) above the table, from '{}'; --skip sets how many", first, text));
  }
  if (datum) {
    layout.remarks.push_back(
        Format("Row {} is data, as it holds '{}'; --header takes it for the names", first + 1, Printable(*datum)));
  }
  const bool has_header = options.has_header() ? options.header() : !datum;
  layout.header_lines = has_header ? row.lines_through : row.lines_before;
  layout.first_row = static_cast<int64_t>(first) + (has_header ? 2 : 1);
  const auto has_space = [](std::string_view cell) { return cell.starts_with(' '); };
  layout.spaced = row.cells.size() > 1 && std::ranges::all_of(std::span(row.cells).subspan(1), has_space);
  const size_t widest = std::ranges::max(std::span(rows).subspan(first), {}, [](const SampledRow& r) {
                          return r.cells.size();
                        }).cells.size();
  if (widest > kMostFields) return Fail(Code::kLimitExceeded, "a row has more than {} fields", kMostFields);
  layout.quotes_all = row.quotes_all;
  layout.width = has_header ? row.cells.size() : widest;
  if (has_header) layout.titles = row.cells;
  layout.titles.resize(widest);
  return {};
}

}  // namespace

pb::TableStorage CsvLayout::Storage(std::optional<std::string_view> null_text) const {
  pb::TableStorage storage = TextStorage({&delimiter, 1}, {&quote, 1}, escape, null_text);
  warehouse::SetProperty(*storage.mutable_serde_properties(), "skip.header.line.count", std::to_string(header_lines));
  warehouse::SetProperty(*storage.mutable_serde_properties(), "skip.footer.line.count", std::to_string(footer_lines));
  return storage;
}

Result<CsvLayout> FindCsvLayout(const SourceFile& file, const pb::FileImport& options) {
  CsvLayout layout;
  TRY(ReadPunctuation(options, layout));
  TRY_ASSIGN(const std::string sample, ReadSample(file, options.skip() + kSampledRows));
  // Excel's way to name the delimiter.
  constexpr std::string_view kHint = "sep=";
  const bool has_hint = sample.starts_with(kHint) && warehouse::IsLineBreak(sample[kHint.size() + 1]);
  const size_t least = std::max<size_t>(options.skip(), has_hint ? 1 : 0);
  if (!options.delimiter().empty()) {
    layout.delimiter = options.delimiter().front();
  } else if (options.format() == "tsv") {
    layout.delimiter = '\t';
  } else {
    layout.delimiter = has_hint ? sample[kHint.size()] : FindDelimiter(sample, layout, least);
  }
  TRY(FormatOfStorage(layout.Storage(std::nullopt)));

  SampledRows rows = SplitRows(sample, layout, least + kSampledRows);
  for (size_t i = 0; i < std::min(least, rows.size()); ++i) rows[i].cells.clear();
  const size_t first =
      options.has_skip() ? std::ranges::find_if(rows, &SampledRow::Filled) - rows.begin() : FindFirstRow(rows);
  if (first == rows.size()) {
    const bool in_quotes = rows.size() <= least && sample.contains(layout.quote);
    return Fail(Code::kInvalidArgument, "{}",
                in_quotes ? "a quote in its first row is never closed; if quotes are plain text, give --quote ''"
                          : "it has no rows");
  }
  TRY(PlaceHeader(rows, first, least, options, layout));
  return layout;
}

}  // namespace skep::ingest

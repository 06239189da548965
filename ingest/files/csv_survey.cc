#include "ingest/files/csv_survey.h"

#include <algorithm>
#include <numeric>

#include "common/text.h"
#include "common/threads.h"
#include "ingest/table_load.h"
#include "warehouse/formats/text/dialect.h"
#include "warehouse/types/arrays.h"

namespace skep::ingest {
namespace {

using warehouse::NullView;
using warehouse::StringView;

// Read past the widest row of the sample. The first may be empty; a row that has the second is too wide.
constexpr size_t kSpareFields = 2;

// A survey of one split, which counts its rows from zero.
class SplitSurvey {
 public:
  SplitSurvey(const CsvLayout& layout, std::span<const std::string> null_texts)
      : layout_(layout), null_texts_(null_texts) {
    found.columns.resize(layout.titles.size());
  }

  void Add(const warehouse::Batch& batch) {
    filled_.assign(batch.rows, 0);
    for (size_t i = 0; i < layout_.width; ++i) AddColumn(*batch.columns[i], found.columns[i]);
    for (size_t i = layout_.width; i < batch.columns.size(); ++i) {
      AddSpare(*batch.columns[i], /*is_last=*/i + 1 == batch.columns.size());
    }
    const NullView lacks_last(*batch.columns[layout_.width - 1]);
    int64_t last = -1;
    for (int64_t row = 0; row < batch.rows; ++row) {
      if (filled_[row] == 0) {
        ++found.blank_rows;
        continue;
      }
      last = row;
      if (lacks_last[row] && ++found.short_rows == 1) found.short_row.Offer(FirstCell(batch, row), found.rows + row);
    }
    if (last >= 0) {
      last_row = {};
      last_row.Offer(FirstCell(batch, last), found.rows + last);
      ends_with_note = lacks_last[last] && filled_[last] == 1;
    }
    found.rows += batch.rows;
  }

  CsvSurvey found;
  Example not_utf8;
  Example beyond_header;
  Example last_row;  // That is not blank, by its first cell.
  bool ends_with_note = false;

 private:
  void AddColumn(const arrow::Array& array, ColumnProfile& profile) {
    const StringView cells(array);
    const int64_t rows = array.length();
    for (int64_t row = 0; row < rows; ++row)
      filled_[row] += profile.Add(cells[row], found.rows + row, null_texts_) ? 1 : 0;
    if (rows == 0 || not_utf8 || warehouse::IsUtf8({cells[0].begin(), cells[rows - 1].end()})) return;
    for (int64_t row = 0; row < rows; ++row) {
      if (!warehouse::IsUtf8(cells[row])) not_utf8.Offer(cells[row], found.rows + row);
    }
  }

  void AddSpare(const arrow::Array& array, bool is_last) {
    if (array.null_count() == array.length()) return;
    const StringView cells(array);
    const NullView missing(array);
    for (int64_t row = 0; row < array.length(); ++row) {
      if (is_last ? !missing[row] : !warehouse::TrimCell(cells[row]).empty()) {
        beyond_header.Offer(cells[row], found.rows + row);
      }
    }
  }

  static std::string_view FirstCell(const warehouse::Batch& batch, int64_t row) {
    for (const warehouse::ArrayPtr& column : batch.columns) {
      if (const std::string_view cell = warehouse::TrimCell(StringView(*column)[row]); !cell.empty()) return cell;
    }
    return {};
  }

  const CsvLayout& layout_;
  std::span<const std::string> null_texts_;
  std::vector<uint32_t> filled_;  // For each row of the batch, how many cells are.
};

bool NamesTotal(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "合计", "总计", "合計"});
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::contains(kWords, ToLower(cell));
}

Result<CsvSurvey> Combine(std::span<const SplitSurvey> splits, const CsvLayout& layout, bool check_end) {
  SplitSurvey all(layout, {});
  CsvSurvey& total = all.found;
  for (const SplitSurvey& split : splits) {
    const int64_t first_row = layout.first_row + total.rows;
    for (size_t i = 0; i < total.columns.size(); ++i) total.columns[i].Merge(split.found.columns[i], first_row);
    total.rows += split.found.rows;
    total.blank_rows += split.found.blank_rows;
    total.short_rows += split.found.short_rows;
    total.short_row.Merge(split.found.short_row, first_row);
    all.not_utf8.Merge(split.not_utf8, first_row);
    all.beyond_header.Merge(split.beyond_header, first_row);
    if (!split.last_row) continue;
    all.last_row = {};
    all.last_row.Merge(split.last_row, first_row);
    all.ends_with_note = split.ends_with_note;
  }
  if (all.not_utf8) {
    return Fail(Code::kInvalidArgument,
                "{} is not UTF-8; name the file's encoding, as in --encoding windows-1252 or --encoding gb18030",
                all.not_utf8.ToString());
  }
  if (all.beyond_header) {
    return Fail(Code::kInvalidArgument,
                "{} lies beyond the table's {} column(s). A value that holds '{}' must be in quotes; or else give "
                "--delimiter, or with --skip the number of rows above the header",
                all.beyond_header.ToString(), layout.width, warehouse::Printable({&layout.delimiter, 1}));
  }
  if (check_end && layout.width > 1 && (all.ends_with_note || NamesTotal(all.last_row.text()))) {
    return Fail(Code::kInvalidArgument,
                "the last row, {}, looks like a {}; --skip-footer {} leaves it out, and --skip-footer 0 keeps it",
                all.last_row.ToString(), all.ends_with_note ? "note, or was cut short" : "total",
                layout.first_row + total.rows - all.last_row.row());
  }
  return std::move(total);
}

}  // namespace

Result<CsvSurvey> SurveyCsv(const SourceFile& file, const CsvLayout& layout, const pb::FileImport& options,
                            const std::stop_token& stop) {
  TRY_ASSIGN(const pb::StorageFormat format, FormatOfStorage(layout.Storage(std::nullopt)));
  const std::vector<std::string> null_texts(options.null_texts().begin(), options.null_texts().end());
  const std::vector<pb::Split> splits = file.Splits(format);
  std::vector<int> fields(layout.titles.size() + kSpareFields);
  std::ranges::iota(fields, 0);
  std::vector<SplitSurvey> surveys(splits.size(), SplitSurvey(layout, null_texts));
  TRY(ParallelFor(splits.size(), CoreCount(), [&](size_t i) {
    return file.ScanText(format, splits[i], fields.size(), fields, [&](const warehouse::Batch& batch) {
      surveys[i].Add(batch);
      return CheckStop(stop);
    });
  }));
  for (const std::string& title : layout.titles) {
    if (!warehouse::IsUtf8(title)) surveys.front().not_utf8.Offer(title, 0);
  }
  return Combine(surveys, layout, /*check_end=*/!options.has_skip_footer());
}

}  // namespace skep::ingest

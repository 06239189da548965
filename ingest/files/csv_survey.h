#pragma once

#include <stop_token>
#include <vector>

#include "ingest/files/column_profile.h"
#include "ingest/files/csv_layout.h"

namespace skep::ingest {

// What is in the rows of a CSV file.
struct CsvSurvey {
  std::vector<ColumnProfile> columns;
  int64_t rows = 0;
  int64_t blank_rows = 0;
  int64_t short_rows = 0;
  Example short_row;  // By its first cell.
};

// Reads every row, on all cores. Refuses text that is not UTF-8, fields beyond the header, and a last row that looks
// like a total or a footnote.
Result<CsvSurvey> SurveyCsv(const SourceFile& file, const CsvLayout& layout, const pb::FileImport& options,
                            const std::stop_token& stop);

}  // namespace skep::ingest

#pragma once

#include "ingest/files/csv_survey.h"
#include "ingest/table_load.h"

namespace skep::ingest {

// Gives each column the type that holds all its values, and the expression that reads them. Refuses a column that could
// be read in two ways. Columns that `table` already has keep its types.
Result<RowSource> ChooseCsvColumns(const CsvLayout& layout, const CsvSurvey& survey, const pb::FileImport& options,
                                   const pb::Table& table);

}  // namespace skep::ingest

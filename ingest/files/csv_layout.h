#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/result.h"
#include "ingest/protocol/ingest.pb.h"
#include "ingest/source_file.h"

namespace skep::ingest {

// Where the table lies in a CSV file, and its punctuation.
struct CsvLayout {
  // Reads the rows below the header.
  pb::TableStorage Storage(std::optional<std::string_view> null_text) const;

  char delimiter = ',';
  char quote = '"';
  std::string escape;
  // One for each field that a row may have; empty where the file has none.
  std::vector<std::string> titles;
  // How many fields have a place under the header, or in the first row.
  size_t width = 0;
  // Fields were written with a space after each delimiter.
  bool spaced = false;
  // Every field was written in quotes, so "" is an empty cell.
  bool quotes_all = false;
  uint32_t header_lines = 0;
  uint32_t footer_lines = 0;
  // The number of the first row of data, as a spreadsheet counts.
  int64_t first_row = 1;
  // What was decided, for the user.
  std::vector<std::string> remarks;
};

// From the start of the file, where `options` do not say.
Result<CsvLayout> FindCsvLayout(const SourceFile& file, const pb::FileImport& options);

}  // namespace skep::ingest

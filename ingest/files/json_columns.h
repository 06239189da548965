#pragma once

#include <stop_token>
#include <vector>

#include "ingest/source_file.h"

namespace skep::ingest {

// A column for each key of the file's objects, in the order in which they first appear. Reads every line.
Result<std::vector<warehouse::Column>> FindJsonColumns(const SourceFile& file, const pb::StorageFormat& format,
                                                       const std::stop_token& stop);

}  // namespace skep::ingest

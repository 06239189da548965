#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "warehouse/formats/writer.h"

namespace skep::warehouse {

// Appends a line for each row of `batch`, whose columns are strings. A NULL takes no field.
void AppendVerbatim(const Batch& batch, std::string_view separator, std::string_view line_end, std::string& lines);

// For a TextFormat that is `verbatim`. `title` is the first line of the header, if the format has one.
std::unique_ptr<RowWriter> OpenVerbatimWriter(const pb::StorageFormat& format, std::string_view title, ByteSink sink);

}  // namespace skep::warehouse

#pragma once

#include "warehouse/formats/reader.h"
#include "warehouse/formats/writer.h"

namespace skep::warehouse {

Result<std::unique_ptr<SplitReader>> OpenOrcSplit(const pb::OrcFormat& format, ScanSpec spec, ByteSource source,
                                                  const pb::Split& split);

// The columns of a table that reads all of the file.
Result<std::vector<Column>> ReadOrcColumns(const ByteSource& source);

Result<std::unique_ptr<RowWriter>> OpenOrcWriter(const pb::StorageFormat& format, std::vector<Column> columns,
                                                 ByteSink sink);

}  // namespace skep::warehouse

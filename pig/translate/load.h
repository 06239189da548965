#pragma once

#include <vector>

#include "common/path.h"
#include "hiveql/binder/bind_context.h"
#include "pig/translate/value.h"

namespace skep::pig {

// The columns of `table` in these files and folders, each as a bytearray. Their order is that of the files.
Result<Rows> ScanFiles(pb::Table table, std::vector<Path> files, hiveql::BindContext& context);

// A LOAD without a schema reads whole lines. Where the pruned plan uses only some fields of them, this has the
// scanner cut those out instead, which is several times as fast.
void ScanOnlyUsedFields(logical::Node& node, ColumnSet& columns);

}  // namespace skep::pig

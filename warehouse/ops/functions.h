#pragma once

#include "warehouse/catalog/function.pb.h"
#include "warehouse/commit/change.h"

namespace skep::warehouse {

// A library that the function owns is moved into its database's folder.
Result<void> CreateFunction(Change& change, pb::Function function);
// `after` may have another name.
Result<void> ReplaceFunction(Change& change, const pb::Function& before, pb::Function after);
// For its owner, or its database's.
Result<void> DropFunction(Change& change, const pb::Function& function);

}  // namespace skep::warehouse

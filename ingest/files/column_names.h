#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/result.h"
#include "ingest/protocol/ingest.pb.h"
#include "ingest/table_load.h"

namespace skep::ingest {

// Columns whose names differ and are easy to type: `Unit Price` gives unit_price, and keeps the title as its comment.
// An empty title gives c1, c2 and so on.
std::vector<LoadedColumn> NameColumns(std::span<const std::string> titles);

// The types that the user chose, by position. They may name a column by its name or its title.
using ChosenTypes = std::map<size_t, warehouse::Type>;
Result<ChosenTypes> MatchTypes(const google::protobuf::RepeatedPtrField<pb::IngestColumn>& types,
                               std::span<const LoadedColumn> columns);

// Takes each column of files that name their own as it is, but for its name and the types that the user chose.
Result<void> TakeColumns(std::span<const warehouse::Column> found,
                         const google::protobuf::RepeatedPtrField<pb::IngestColumn>& types, RowSource& source);

}  // namespace skep::ingest

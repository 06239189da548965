// Users' permanent functions, each of which belongs to a database.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/catalog/function.pb.h"
#include "warehouse/catalog/snapshot.h"

namespace skep::warehouse {

std::string FunctionKey(std::string_view database, std::string_view name);

Result<std::optional<pb::Function>> FindFunction(Snapshot& snapshot, std::string_view database, std::string_view name);
// For `name`, or `database.name`, as a query writes it.
Result<std::optional<pb::Function>> FindCalledFunction(Snapshot& snapshot, std::string_view current_database,
                                                       std::string_view called);
// Those of every database if `database` is empty.
Result<std::vector<pb::Function>> ListFunctions(Snapshot& snapshot, std::string_view database = {});

}  // namespace skep::warehouse

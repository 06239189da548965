// Aggregates that stand for an expression over other aggregates. The binder writes them out.
#pragma once

#include <string>
#include <string_view>

#include "common/result.h"
#include "warehouse/types/type.h"

namespace skep::mrexec {

bool IsCompoundAggregate(std::string_view name);
// The expression in HiveQL, in which `x` is the call's first argument.
Result<std::string> CompoundAggregateText(std::string_view name, const warehouse::Type& x, size_t arguments);

}  // namespace skep::mrexec

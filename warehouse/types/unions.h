#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/result.h"
#include "warehouse/types/arrays.h"

namespace skep::warehouse {

// The tag of a row whose union is NULL.
inline constexpr int kNoTag = -1;

// A UNIONTYPE with a row for each tag. `alternative(tag)` gives as many rows, NULL in those that have another tag.
Result<ArrayPtr> MakeUnion(const Type& type, std::span<const int> tags,
                           const std::function<Result<ArrayPtr>(int tag)>& alternative);

// `values`, with `null` in the rows that have another tag.
template <typename T>
std::vector<T> OnlyWithTag(int tag, std::span<const int> tags, std::vector<T> values, const T& null) {
  for (size_t row = 0; row < values.size(); ++row) {
    if (tags[row] != tag) values[row] = null;
  }
  return values;
}

}  // namespace skep::warehouse

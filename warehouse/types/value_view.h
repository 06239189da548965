#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warehouse/types/arrays.h"
#include "warehouse/types/type.h"

namespace skep::warehouse {

// An array of any type with its children resolved once, for code that walks whole values row by row.
// The type and the array must outlive it.
class ValueView {
 public:
  ValueView(const Type& type, const arrow::Array& array);

  [[nodiscard]] const Type& type() const { return *type_; }
  [[nodiscard]] bool IsNull(int64_t row) const { return nulls_[row]; }

  template <typename T>
  [[nodiscard]] T Get(int64_t row) const {
    return Values<T>(*array_)[row];
  }
  [[nodiscard]] bool GetBool(int64_t row) const { return BoolView(*array_)[row]; }
  [[nodiscard]] std::string_view GetString(int64_t row) const { return StringView(*array_)[row]; }

  // In the order of Type::fields().
  [[nodiscard]] const std::vector<ValueView>& children() const { return children_; }
  // The rows of the children that make up one ARRAY or MAP.
  [[nodiscard]] int64_t Begin(int64_t row) const { return Get<int32_t>(row); }
  [[nodiscard]] int64_t End(int64_t row) const { return Get<int32_t>(row + 1); }

  // Of a union that is not NULL.
  [[nodiscard]] int Tag(int64_t row) const { return children_[0].Get<uint8_t>(row); }
  [[nodiscard]] const ValueView& Chosen(int64_t row) const { return children_[Tag(row) + 1]; }

  // Appends a primitive value that is not NULL, as the Hive CLI prints it.
  void AppendPrimitive(std::string& out, int64_t row) const;

 private:
  const Type* type_;
  const arrow::Array* array_;
  NullView nulls_;
  std::vector<ArrayPtr> child_arrays_;
  std::vector<ValueView> children_;
};

}  // namespace skep::warehouse

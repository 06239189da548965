#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/formats/reader.h"
#include "warehouse/types/type.h"

// Where a file's columns differ from its table's.
namespace skep::warehouse {

using FieldPlaces = std::vector<std::optional<size_t>>;

// The place of each wanted field among a file's. A name matches in any case, though an exact match wins.
FieldPlaces MatchFields(std::span<const Column> wanted, std::span<const std::string> names, bool by_position);

std::unexpected<Error> TypeMismatch(std::string_view found, const Type& wanted);

// Gives values from a file the table's type.
class Converter {
 public:
  // The types have the same shape. `spec` must outlive this.
  Converter(const ScanSpec& spec, Type from, Type to) : spec_(&spec), from_(std::move(from)), to_(std::move(to)) {}

  // A value that the table's type cannot hold becomes NULL, and is counted in `lost`.
  [[nodiscard]] Result<ArrayPtr> Apply(const ArrayPtr& values, pb::BadFields& lost) const {
    return Convert(values, from_, to_, lost);
  }
  // Keeps only what is still true of the converted values.
  [[nodiscard]] Result<ColumnSummary> Apply(ColumnSummary summary) const;

 private:
  Result<ArrayPtr> Convert(const ArrayPtr& values, const Type& from, const Type& to, pb::BadFields& lost) const;

  const ScanSpec* spec_;
  Type from_;
  Type to_;
};

}  // namespace skep::warehouse

#pragma once

#include <optional>
#include <vector>

#include "client/containers/avro_schema.h"
#include "warehouse/formats/cells.h"
#include "warehouse/formats/reader.h"

namespace skep::warehouse {

// The place of the field that a column or struct field reads in a file's record. `declared` is the table's field of
// that name, which gives its aliases, or null.
std::optional<size_t> FindAvroField(const containers::AvroType& record, std::string_view name,
                                    const containers::AvroField* declared = nullptr);

// The field of that name in a record of the table's schema. Both may be null.
const containers::AvroField* DeclaredField(const containers::AvroType* record, std::string_view name);

// Turns Avro values, which have been checked against their schema, into arrays of a table's types.
class AvroDecoder {
 public:
  explicit AvroDecoder(const ScanSpec& spec) : spec_(spec) {}

  // The field `member` of records. `declared` is the table's schema for those, or null. `cells_of` gives the cells of
  // one of the file's fields; a record that is NULL has NULL there.
  Result<ArrayPtr> DecodeField(const Column& member, const containers::AvroType& stored,
                               const containers::AvroType* declared, Cells records,
                               const std::function<std::vector<Cell>(size_t place)>& cells_of);

  [[nodiscard]] const Misfits& misfits() const { return misfits_; }

 private:
  Result<ArrayPtr> Decode(const Type& type, const containers::AvroType& stored, const containers::AvroType* declared,
                          std::vector<Cell> cells);
  Result<ArrayPtr> DecodeUnions(const Type& type, const containers::AvroType& stored, std::vector<Cell> cells);
  Result<ArrayPtr> DecodePrimitives(const Type& type, const containers::AvroType& stored, Cells cells);
  Result<ArrayPtr> DecodeRecords(const Type& type, const containers::AvroType& stored,
                                 const containers::AvroType* declared, Cells cells);
  Result<ArrayPtr> DecodeCollections(const Type& type, const containers::AvroType& stored,
                                     const containers::AvroType* declared, Cells cells);

  const ScanSpec& spec_;
  Misfits misfits_;
};

}  // namespace skep::warehouse

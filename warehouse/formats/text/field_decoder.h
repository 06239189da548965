#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "warehouse/formats/text/dialect.h"
#include "warehouse/formats/text/field_index.h"
#include "warehouse/types/arrays.h"
#include "warehouse/types/type.h"

namespace skep::warehouse {

// Turns fields of one piece of text into an array, as Hive's LazySimpleSerDe does.
class FieldDecoder {
 public:
  // The fields, or parts of collections, that became NULL because they did not parse. Empty ones are not counted.
  struct Failures {
    uint64_t count = 0;
    // The one that comes first in the text.
    Field field = kMissingField;
    Type type;
  };

  // `text` has kTextPadding around it.
  FieldDecoder(const Dialect& dialect, const char* text, bool has_escapes)
      : dialect_(dialect), text_(text), has_escapes_(has_escapes) {}

  // `level` is that of the delimiter inside such a value: 1 for a column. Overwrites `fields`.
  Result<ArrayPtr> Decode(const Type& type, std::span<Field> fields, size_t level);

  // Counts a failure that the caller found.
  void NoteUnparsed(Field field, const Type& type);

  [[nodiscard]] const Failures& failures() const { return failures_; }
  [[nodiscard]] std::string_view TextOf(Field field) const { return {text_ + field.begin, field.size()}; }

 private:
  [[nodiscard]] bool IsNull(Field field) const {
    return field.missing() || (dialect_.has_null_text && TextOf(field) == dialect_.null_text);
  }

  template <typename T, typename Parse>
  void SetParsed(FixedWriter<T>& writer, size_t row, Field field, const Type& type, Parse parse);
  template <typename T, typename Parse>
  ArrayPtr DecodeEach(const Type& type, std::span<const Field> fields, Parse parse);
  // `convert` makes a T of a plain number, or declines. `parse` takes the rest.
  template <typename T, typename Convert, typename Parse>
  ArrayPtr DecodeNumbers(const Type& type, std::span<const Field> fields, Convert convert, Parse parse);
  template <typename T>
  ArrayPtr DecodeIntegers(const Type& type, std::span<const Field> fields);
  template <typename T, typename Parse>
  ArrayPtr DecodeFloating(const Type& type, std::span<const Field> fields, Parse parse);
  ArrayPtr DecodeDecimals(const Type& type, std::span<const Field> fields);
  ArrayPtr DecodeBooleans(const Type& type, std::span<const Field> fields);
  Result<ArrayPtr> DecodeStrings(const Type& type, std::span<const Field> fields);
  Result<ArrayPtr> DecodeBinary(const Type& type, std::span<const Field> fields);

  // Removes and returns what precedes the first delimiter. Without one, that is all of `rest`, which is then missing.
  Field CutPart(Field& rest, size_t level) const;
  // The elements of ARRAYs or the entries of MAPs, and the offsets of each collection's.
  std::vector<Field> SplitItems(std::span<const Field> fields, size_t level, std::vector<int32_t>& offsets) const;
  Result<ArrayPtr> DecodeUnions(const Type& type, std::span<const Field> fields, size_t level);
  Result<ArrayPtr> DecodeNested(const Type& type, std::span<Field> fields, size_t level);
  Result<std::vector<ArrayPtr>> DecodeEntries(const Type& type, std::vector<Field> entries, size_t level,
                                              std::vector<int32_t>& offsets);

  const Dialect& dialect_;
  const char* text_;
  bool has_escapes_;
  Failures failures_;
};

}  // namespace skep::warehouse

#include <algorithm>
#include <string>
#include <utility>

#include "common/text.h"
#include "warehouse/formats/map_keys.h"
#include "warehouse/formats/text/field_decoder.h"
#include "warehouse/types/unions.h"

namespace skep::warehouse {

Field FieldDecoder::CutPart(Field& rest, size_t level) const {
  const size_t found = rest.missing() ? std::string_view::npos : dialect_.Find(TextOf(rest), level);
  if (found == std::string_view::npos) return std::exchange(rest, kMissingField);
  const Field part{.begin = rest.begin, .end = static_cast<uint32_t>(rest.begin + found)};
  rest.begin = static_cast<uint32_t>(part.end + dialect_.delimiters[level].size());
  return part;
}

std::vector<Field> FieldDecoder::SplitItems(std::span<const Field> fields, size_t level,
                                            std::vector<int32_t>& offsets) const {
  std::vector<Field> items;
  offsets.assign(1, 0);
  for (Field rest : fields) {
    if (rest.size() > 0) {
      while (!rest.missing()) items.push_back(CutPart(rest, level));
    }
    offsets.push_back(static_cast<int32_t>(items.size()));
  }
  return items;
}

Result<std::vector<ArrayPtr>> FieldDecoder::DecodeEntries(const Type& type, std::vector<Field> entries, size_t level,
                                                          std::vector<int32_t>& offsets) {
  std::vector<Field> parts;
  parts.reserve(entries.size());
  for (Field& entry : entries) parts.push_back(CutPart(entry, level));
  TRY_ASSIGN(ArrayPtr keys, Decode(type.key(), parts, level + 1));
  TRY_ASSIGN(const Selection kept, KeepDistinctKeys(type.key(), keys, offsets));
  parts.clear();
  for (const uint32_t entry : kept) parts.push_back(entries[entry]);
  TRY_ASSIGN(ArrayPtr values, Decode(type.value(), parts, level + 1));
  return std::vector{std::move(keys), std::move(values)};
}

// The tag, a delimiter, and the value.
Result<ArrayPtr> FieldDecoder::DecodeUnions(const Type& type, std::span<const Field> fields, size_t level) {
  std::vector<Field> values(fields.begin(), fields.end());
  std::vector<int> tags;
  tags.reserve(values.size());
  for (Field& value : values) {
    const Field head = CutPart(value, level);
    const int64_t tag = head.missing() ? kNoTag : ParseInt(TextOf(head)).value_or(kNoTag);
    tags.push_back(tag >= 0 && tag < std::ssize(type.alternatives()) ? static_cast<int>(tag) : kNoTag);
    if (tags.back() == kNoTag && head.size() > 0) NoteUnparsed(head, type);
  }
  return MakeUnion(type, tags, [&](int tag) {
    std::vector<Field> chosen = OnlyWithTag(tag, tags, values, kMissingField);
    return Decode(type.alternatives()[tag].type, chosen, level + 1);
  });
}

Result<ArrayPtr> FieldDecoder::DecodeNested(const Type& type, std::span<Field> fields, size_t level) {
  if (type.IsUnion()) return DecodeUnions(type, fields, level);
  Validity validity(std::ssize(fields));
  for (int64_t row = 0; const Field field : fields) {
    if (field.missing()) validity.SetNull(row);
    ++row;
  }
  if (type.kind() == TypeKind::kStruct) {
    std::vector<ArrayPtr> children;
    std::vector<Field> parts(fields.size());
    for (const Column& member : type.fields()) {
      for (size_t row = 0; row < fields.size(); ++row) parts[row] = CutPart(fields[row], level);
      TRY_ASSIGN(children.emplace_back(), Decode(member.type, parts, level + 1));
    }
    return MakeStruct(type, validity, children);
  }
  std::vector<int32_t> offsets;
  std::vector<Field> items = SplitItems(fields, level, offsets);
  if (type.kind() == TypeKind::kArray) {
    TRY_ASSIGN(const ArrayPtr elements, Decode(type.element(), items, level + 1));
    return MakeCollection(type, validity, offsets, {elements});
  }
  TRY_ASSIGN(const std::vector<ArrayPtr> children, DecodeEntries(type, std::move(items), level + 1, offsets));
  return MakeCollection(type, validity, offsets, children);
}

}  // namespace skep::warehouse

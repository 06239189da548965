#include "mrexec/records/record_keys.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "warehouse/types/arrays.h"

namespace skep::mrexec {
namespace {

constexpr size_t kNoField = std::string_view::npos;

size_t FieldStart(std::string_view key, std::string_view separator, uint32_t field) {
  size_t start = 0;
  for (; field > 1; --field) {
    const size_t at = key.find(separator, start);
    if (at == kNoField) return kNoField;
    start = at + separator.size();
  }
  return start;
}

// As in Hadoop, a byte's place may lie past its field's end.
std::optional<std::string_view> PartOf(std::string_view key, std::string_view separator, const pb::KeyPart& part) {
  const size_t first = FieldStart(key, separator, part.first_field());
  if (first == kNoField || first + part.first_byte() > key.size()) return std::nullopt;
  const size_t begin = first + std::max(part.first_byte(), 1U) - 1;
  const size_t last = part.last_field() == 0 ? kNoField : FieldStart(key, separator, part.last_field());
  if (last == kNoField) return key.substr(begin);
  const size_t end = part.last_byte() == 0 ? key.find(separator, last) : last + part.last_byte();
  return key.substr(begin, std::max(begin, end) - begin);
}

// Java's, so that each key goes to the part file that it goes to in Hadoop.
uint32_t HashBytes(std::string_view bytes, uint32_t hash) {
  for (const char byte : bytes) hash = (31 * hash) + static_cast<uint32_t>(std::bit_cast<int8_t>(byte));
  return hash;
}

// Bytes that order as the decimal number that `text` starts with does, at any length. No number counts as zero.
void EncodeNumber(std::string_view text, std::string& bytes) {
  const auto take_digits = [&] {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
  };
  const auto take = [&](char c) { return text.starts_with(c) && (text.remove_prefix(1), true); };
  while (take(' ')) {
  }
  const bool negative = take('-');
  while (take('0')) {
  }
  const std::string_view whole = take_digits();
  std::string_view fraction = take('.') ? take_digits() : "";
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  const bool zero = whole.empty() && fraction.empty();
  bytes.assign(1, negative && !zero ? '-' : '0');
  bytes.append_range(std::bit_cast<std::array<char, 4>>(std::byteswap(static_cast<uint32_t>(whole.size()))));
  bytes.append(whole).append(fraction).push_back('.');
  if (negative && !zero) std::transform(bytes.begin() + 1, bytes.end(), bytes.begin() + 1, std::bit_not<char>());
}

class RecordKeys final : public ChainedOperator {
 public:
  RecordKeys(const pb::RecordKeysOperator& message, TaskContext& task, Operator& next)
      : ChainedOperator(task, next), message_(message) {}

  Result<void> Push(warehouse::Batch batch) override {
    const warehouse::StringView keys(*batch.columns.front());
    if (message_.partitions() > 1) {
      std::vector<uint32_t> partitions(batch.rows);
      for (int64_t row = 0; row < batch.rows; ++row) partitions[row] = PartitionOf(keys[row]);
      batch.columns.push_back(NumberColumn(partitions));
    }
    for (const pb::KeyPart& part : message_.sort_by()) {
      warehouse::StringWriter column(batch.rows);
      for (int64_t row = 0; row < batch.rows; ++row) AppendPart(keys[row], part, column);
      TRY_ASSIGN(batch.columns.emplace_back(), column.Finish(warehouse::Type(warehouse::TypeKind::kBinary)));
    }
    return Emit(std::move(batch));
  }

 private:
  [[nodiscard]] uint32_t PartitionOf(std::string_view key) const {
    uint32_t hash = message_.partition_by().empty() ? HashBytes(key, 1) : 0;
    for (const pb::KeyPart& part : message_.partition_by()) {
      hash = HashBytes(PartOf(key, message_.separator(), part).value_or(""), hash);
    }
    return (hash & uint32_t{INT32_MAX}) % message_.partitions();
  }

  void AppendPart(std::string_view key, const pb::KeyPart& part, warehouse::StringWriter& column) {
    const std::optional<std::string_view> text = PartOf(key, message_.separator(), part);
    if (!text) return column.AppendNull();
    if (part.numeric()) EncodeNumber(*text, number_);
    column.Append(part.numeric() ? number_ : *text);
  }

  const pb::RecordKeysOperator& message_;
  std::string number_;
};

}  // namespace

Result<Step> PrepareRecordKeys(const pb::RecordKeysOperator& message, const StepInput& input) {
  Types types = input.types();
  if (types != Types(2, warehouse::Type(warehouse::TypeKind::kString))) return BadPlan("only records have keys");
  if (message.separator().empty()) return BadPlan("the separator of a key's fields is empty");
  if (message.partitions() > 1) types.emplace_back(warehouse::TypeKind::kInt);
  types.insert(types.end(), message.sort_by_size(), warehouse::Type(warehouse::TypeKind::kBinary));
  return Step{.output = std::move(types), .make = [&message](TaskContext& task, Operator& next) {
                return std::make_unique<RecordKeys>(message, task, next);
              }};
}

}  // namespace skep::mrexec

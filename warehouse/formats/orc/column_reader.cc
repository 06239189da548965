#include "warehouse/formats/orc/column_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "warehouse/types/unions.h"

namespace skep::warehouse::orc {
namespace {

class NestedReader final : public ValueReader {
 public:
  static Result<std::unique_ptr<ValueReader>> Open(Stripe& stripe, const Field& field) {
    auto reader = std::make_unique<NestedReader>(field.type);
    if (field.type.IsUnion()) {
      reader->lengths_.emplace(stripe.Stream(field.column, meta::Stream::DATA), RunFormat::kBytes, false);
    } else if (field.type.kind() != TypeKind::kStruct) {
      reader->lengths_.emplace(stripe.Integers(field.column, meta::Stream::LENGTH, false));
    }
    for (const Field& child : field.children) {
      TRY_ASSIGN(ColumnReader opened, ColumnReader::Open(stripe, child));
      reader->children_.push_back(std::move(opened));
    }
    return reader;
  }

  explicit NestedReader(const Type& type) : type_(type) {}

  Result<Coded> Read(size_t count) override {
    if (type_.IsUnion()) return ReadUnions(count);
    const Validity validity(static_cast<int64_t>(count));
    if (!lengths_) {
      TRY_ASSIGN(const std::vector<ArrayPtr> fields, ReadChildren(count));
      return Coded{.values = MakeStruct(type_, validity, fields)};
    }
    TRY_ASSIGN(const BufferPtr buffer, ReadOffsets(*lengths_, count));
    const std::span offsets(buffer->data_as<int32_t>(), count + 1);
    if (std::cmp_greater(offsets.back(), kMaxBatchElements)) return TooManyElements();
    TRY_ASSIGN(const std::vector<ArrayPtr> elements, ReadChildren(static_cast<size_t>(offsets.back())));
    TRY_ASSIGN(ArrayPtr values, MakeCheckedCollection(type_, validity, offsets, elements));
    return Coded{.values = std::move(values)};
  }

  Result<void> Seek(Positions& positions, size_t zone) override {
    if (lengths_) TRY(lengths_->Seek(positions));
    for (ColumnReader& child : children_) TRY(child.Seek(zone));
    return {};
  }

 private:
  // Each child holds only the rows that have its tag.
  Result<Coded> ReadUnions(size_t count) {
    std::vector<uint8_t> stored(count);
    TRY(lengths_->Read(std::span(stored)));
    if (count > 0 && std::ranges::max(stored) >= children_.size()) return Damaged("a union has an unknown tag");
    const std::vector<int> tags(stored.begin(), stored.end());
    TRY_ASSIGN(ArrayPtr unions, MakeUnion(type_, tags, [&](int tag) -> Result<ArrayPtr> {
                 std::vector<uint8_t> present(count);
                 std::ranges::transform(tags, present.begin(), [&](int other) { return other == tag; });
                 TRY_ASSIGN(Coded dense, children_[tag].Read(std::ranges::count(tags, tag)));
                 return Materialize(Spread(std::move(dense), present));
               }));
    return Coded{.values = std::move(unions)};
  }

  Result<std::vector<ArrayPtr>> ReadChildren(size_t count) {
    std::vector<ArrayPtr> arrays;
    for (ColumnReader& child : children_) {
      TRY_ASSIGN(arrays.emplace_back(), child.Read(count).and_then(Materialize));
    }
    return arrays;
  }

  const Type& type_;
  std::optional<IntegerReader> lengths_;  // For a union, its tags.
  std::vector<ColumnReader> children_;
};

}  // namespace

Result<BufferPtr> ReadOffsets(IntegerReader& lengths, size_t count) {
  BufferPtr buffer = AllocateBytes((count + 1) * sizeof(uint32_t));
  const std::span offsets(buffer->mutable_data_as<uint32_t>(), count + 1);
  offsets[0] = 0;
  TRY(lengths.Read(offsets.subspan(1)));
  uint64_t total = 0;
  for (uint32_t& offset : offsets) offset = static_cast<uint32_t>(total += offset);
  if (total > std::numeric_limits<int32_t>::max()) {
    return Fail(Code::kLimitExceeded, "{} values claim to be longer than 2 GiB in all", count);
  }
  return buffer;
}

Result<ColumnReader> ColumnReader::Open(Stripe& stripe, const Field& field) {
  ColumnReader reader(stripe, field);
  if (field.type.kind() == TypeKind::kVoid) return reader;
  if (std::cmp_greater_equal(field.column, stripe.footer().columns_size())) return Damaged("a stripe lacks columns");
  if (stripe.Has(field.column, meta::Stream::PRESENT)) {
    reader.present_ = std::make_unique<BitReader>(stripe.Stream(field.column, meta::Stream::PRESENT));
  }
  TRY_ASSIGN(reader.values_,
             field.type.IsPrimitive() ? OpenPrimitives(stripe, field) : NestedReader::Open(stripe, field));
  return reader;
}

Result<Coded> ColumnReader::Read(size_t count) {
  if (!values_) return Coded{.values = MakeNulls(field_->type, static_cast<int64_t>(count))};
  if (!present_) return values_->Read(count);
  TRY_ASSIGN(const std::vector<uint8_t> present, present_->Read(count));
  const size_t values = std::ranges::fold_left(present, uint32_t{0}, std::plus());
  TRY_ASSIGN(Coded dense, values_->Read(values));
  return values == count ? std::move(dense) : Spread(std::move(dense), present);
}

Result<void> ColumnReader::Seek(size_t zone) {
  if (!values_) return {};
  TRY_ASSIGN(const meta::RowIndex::Entry* entry, stripe_->IndexEntry(field_->column, zone));
  if (entry == nullptr) return Damaged("its row index is too short");
  Positions positions(entry->positions());
  if (present_) TRY(present_->Seek(positions));
  return values_->Seek(positions, zone);
}

}  // namespace skep::warehouse::orc

#include "warehouse/types/take.h"

#include <arrow/array/array_nested.h>
#include <arrow/array/util.h>
#include <arrow/type.h>

#include <algorithm>
#include <vector>

#include "warehouse/types/arrays.h"

namespace skep::warehouse {
namespace {

using Rows = std::span<const uint32_t>;

// Without an early exit, so that it compiles to vector instructions.
bool AnyMissing(Rows rows) {
  uint32_t missing = 0;
  for (const uint32_t row : rows) missing |= row == kNoRow ? kNoRow : 0;
  return missing != 0;
}

Validity TakeValidity(const arrow::Array& array, Rows rows) {
  Validity validity(std::ssize(rows));
  const NullView nulls(array);
  if (!nulls.any() && !AnyMissing(rows)) return validity;
  for (int64_t i = 0; const uint32_t row : rows) {
    if (row == kNoRow || nulls[row]) validity.SetNull(i);
    ++i;
  }
  return validity;
}

template <typename T>
BufferPtr TakeValues(const arrow::Array& array, Rows rows) {
  BufferPtr buffer = AllocateBytes(rows.size() * sizeof(T));
  const T* values = Values<T>(array);
  T* out = buffer->mutable_data_as<T>();
  for (const uint32_t row : rows) *out++ = row == kNoRow ? T{} : values[row];
  return buffer;
}

BufferPtr TakeFixed(const arrow::Array& array, Rows rows) {
  switch (array.type()->byte_width()) {
    case 1:
      return TakeValues<int8_t>(array, rows);
    case 2:
      return TakeValues<int16_t>(array, rows);
    case 4:
      return TakeValues<int32_t>(array, rows);
    case 8:
      return TakeValues<int64_t>(array, rows);
    default:
      return TakeValues<Int128>(array, rows);
  }
}

BufferPtr TakeBits(const arrow::Array& array, Rows rows) {
  const BoolView values(array);
  BoolWriter writer(std::ssize(rows));
  for (int64_t i = 0; const uint32_t row : rows) writer.Set(i++, row != kNoRow && values[row]);
  return writer.Finish()->data()->buffers[1];
}

// The offsets of the chosen strings or collections once they are laid end to end.
Result<BufferPtr> TakeOffsets(const arrow::Array& array, Rows rows) {
  BufferPtr buffer = AllocateBytes((rows.size() + 1) * sizeof(int32_t));
  const auto* offsets = Values<int32_t>(array);
  auto* out = buffer->mutable_data_as<int32_t>();
  int64_t total = 0;
  *out = 0;
  for (const uint32_t row : rows) {
    if (row != kNoRow) total += offsets[row + 1] - offsets[row];
    *++out = static_cast<int32_t>(total);
  }
  if (total > std::numeric_limits<int32_t>::max()) {
    return Fail(Code::kLimitExceeded, "one column exceeds 2 GiB in a batch of {} rows", rows.size());
  }
  return buffer;
}

BufferPtr TakeBytes(const arrow::Array& array, Rows rows, size_t total) {
  // Short strings are copied as one fixed-size move, which may run past their end.
  constexpr size_t kMove = 32;
  const BufferPtr buffer = AllocateBytes(total + kMove);
  const StringView values(array);
  const BufferPtr& source = array.data()->buffers[2];
  const char* source_end = source ? source->data_as<char>() + source->size() : nullptr;
  char* out = buffer->mutable_data_as<char>();
  // A sort or a join reads at random from more than the cache holds.
  constexpr int64_t kCachedBytes = 4 << 20;
  constexpr size_t kRowsAhead = 16;
  const size_t prefetched_rows = source && source->size() > kCachedBytes ? rows.size() : 0;
  for (size_t ahead = kRowsAhead; const uint32_t row : rows) {
    ++ahead;
    if (ahead < prefetched_rows && rows[ahead] != kNoRow) {
      const std::string_view later = values[rows[ahead]];
      __builtin_prefetch(later.begin());
      __builtin_prefetch(later.begin() + (later.size() / 2));
      __builtin_prefetch(later.end());
    }
    if (row == kNoRow) continue;
    const std::string_view value = values[row];
    if (value.size() <= kMove && source_end - value.begin() >= ptrdiff_t{kMove}) {
      std::memcpy(out, value.begin(), kMove);
    } else {
      std::ranges::copy(value, out);
    }
    out += value.size();
  }
  return arrow::SliceBuffer(buffer, 0, static_cast<int64_t>(total));
}

Selection ElementRows(const arrow::Array& array, Rows rows, size_t total) {
  const auto* offsets = Values<int32_t>(array);
  Selection elements;
  elements.reserve(total);
  for (const uint32_t row : rows) {
    if (row == kNoRow) continue;
    for (int32_t i = offsets[row]; i < offsets[row + 1]; ++i) elements.push_back(static_cast<uint32_t>(i));
  }
  return elements;
}

}  // namespace

Result<ArrayPtr> Take(const arrow::Array& array, Rows rows) {
  const arrow::Type::type id = array.type_id();
  if (id == arrow::Type::NA) return MakeNulls(Type(), std::ssize(rows));
  const BufferPtr validity = TakeValidity(array, rows).buffer();
  const auto data =
      arrow::ArrayData::Make(array.type(), std::ssize(rows), {validity}, validity ? arrow::kUnknownNullCount : 0);
  if (id == arrow::Type::STRUCT) {
    for (const ArrayPtr& field : Children(array)) {
      TRY_ASSIGN(const ArrayPtr taken, Take(*field, rows));
      data->child_data.push_back(taken->data());
    }
  } else if (id == arrow::Type::BOOL) {
    data->buffers.push_back(TakeBits(array, rows));
  } else if (array.type()->byte_width() > 0) {
    data->buffers.push_back(TakeFixed(array, rows));
  } else {
    TRY_ASSIGN(const BufferPtr offsets, TakeOffsets(array, rows));
    data->buffers.push_back(offsets);
    const auto total = static_cast<size_t>(offsets->data_as<int32_t>()[rows.size()]);
    if (id == arrow::Type::LIST || id == arrow::Type::MAP) {
      const ArrayPtr& elements = static_cast<const arrow::ListArray&>(array).values();
      TRY_ASSIGN(const ArrayPtr taken, Take(*elements, ElementRows(array, rows, total)));
      data->child_data.push_back(taken->data());
    } else {
      data->buffers.push_back(TakeBytes(array, rows, total));
    }
  }
  return arrow::MakeArray(data);
}

Result<Batch> Take(const Batch& batch, Rows rows) {
  Batch taken{.rows = std::ssize(rows), .columns = {}};
  taken.columns.reserve(batch.columns.size());
  for (const ArrayPtr& column : batch.columns) {
    TRY_ASSIGN(ArrayPtr array, Take(*column, rows));
    taken.columns.push_back(std::move(array));
  }
  return taken;
}

Result<ArrayPtr> Repeat(const arrow::Array& array, int64_t rows) {
  return Take(array, Selection(static_cast<size_t>(rows), 0));
}

}  // namespace skep::warehouse

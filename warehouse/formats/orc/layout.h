#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "warehouse/formats/orc/metadata.pb.h"
#include "warehouse/types/type.h"

// Facts of the ORC format that its reader and writer share.
namespace skep::warehouse::orc {

namespace meta = pb::orc;

inline constexpr std::string_view kMagic = "ORC";
// Timestamps count seconds from 2015-01-01 00:00:00.
inline constexpr int64_t kTimestampBase = 1'420'070'400;
// Writers round an instant before 1970 towards it, but only if the fraction has a whole millisecond.
inline constexpr int64_t kNanosPerMilli = 1'000'000;

// A compressed stream is a series of chunks. Each starts with twice its size, plus one if it is stored as it is.
inline constexpr size_t kChunkHeaderBytes = 3;

// The second version of integer runs. The kind is in the top two bits of a run's first byte.
enum class Run : uint8_t { kShortRepeat, kDirect, kPatched, kDelta };
inline constexpr size_t kMaxRun = 512;
inline constexpr size_t kMinRepeat = 3;
// The widths in bits that a run can have, by their codes.
inline constexpr std::array<uint8_t, 32> kWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                                    17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

// The code of the narrowest width that has `bits`, which is at most 64.
inline unsigned WidthCode(unsigned bits) {
  return static_cast<unsigned>(std::ranges::lower_bound(kWidths, bits) - kWidths.begin());
}

// Signed numbers are stored with the sign in the lowest bit.
template <typename Unsigned>
Unsigned Zigzag(Unsigned value) {
  return (value << 1) ^ (0 - (value >> ((8 * sizeof(Unsigned)) - 1)));
}
template <typename Unsigned>
Unsigned Unzigzag(Unsigned value) {
  return (value >> 1) ^ (0 - (value & 1));
}

inline constexpr auto kKinds = std::to_array<std::pair<meta::Type::Kind, TypeKind>>({
    {meta::Type::BOOLEAN, TypeKind::kBoolean},   {meta::Type::TINYINT, TypeKind::kTinyInt},
    {meta::Type::SMALLINT, TypeKind::kSmallInt}, {meta::Type::INT, TypeKind::kInt},
    {meta::Type::BIGINT, TypeKind::kBigInt},     {meta::Type::FLOAT, TypeKind::kFloat},
    {meta::Type::DOUBLE, TypeKind::kDouble},     {meta::Type::STRING, TypeKind::kString},
    {meta::Type::BINARY, TypeKind::kBinary},     {meta::Type::TIMESTAMP, TypeKind::kTimestamp},
    {meta::Type::ARRAY, TypeKind::kArray},       {meta::Type::MAP, TypeKind::kMap},
    {meta::Type::STRUCT, TypeKind::kStruct},     {meta::Type::UNIONTYPE, TypeKind::kStruct},
    {meta::Type::DECIMAL, TypeKind::kDecimal},   {meta::Type::DATE, TypeKind::kDate},
    {meta::Type::VARCHAR, TypeKind::kVarchar},   {meta::Type::CHAR, TypeKind::kChar},
    {meta::Type::INSTANT, TypeKind::kTimestamp},
});

}  // namespace skep::warehouse::orc

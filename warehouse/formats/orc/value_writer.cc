#include "warehouse/formats/orc/value_writer.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>

#include "warehouse/formats/columnar/coded.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse::orc {
namespace {

using meta::Encoding;
using meta::Stream;

// For the types that take one stream, to which `add` writes an array.
template <typename Writer, typename Add>
class OneStream final : public ValueWriter {
 public:
  template <typename... Args>
  OneStream(Stream::Kind kind, Add add, const Args&... args) : stream_(args...), add_(add) {
    SetStreams({{kind, &stream_}}, std::same_as<Writer, IntegerWriter> ? Encoding::DIRECT_V2 : Encoding::DIRECT);
  }

  Result<void> Write(const arrow::Array& values) override {
    add_(stream_, values);
    return {};
  }

 private:
  Writer stream_;
  Add add_;
};

template <typename Writer, typename Add, typename... Args>
std::unique_ptr<ValueWriter> MakeOneStream(Stream::Kind kind, Add add, const Args&... args) {
  return std::make_unique<OneStream<Writer, Add>>(kind, add, args...);
}

template <typename T, typename Writer = IntegerWriter>
void AddNumbers(Writer& out, const arrow::Array& values) {
  for (const T value : SpanOf<T>(values)) out.Add(value);
}

template <typename T>
void AddRaw(OutputStream& out, const arrow::Array& values) {
  out.Append({reinterpret_cast<const char*>(Values<T>(values)), SpanOf<T>(values).size_bytes()});
}

void AddBits(BitWriter& out, const arrow::Array& values) {
  const BoolView bits(values);
  for (int64_t row = 0; row < values.length(); ++row) out.AddBit(bits[row]);
}

void AddLengths(IntegerWriter& out, const arrow::Array& values) {
  const auto* offsets = Values<int32_t>(values);
  for (int64_t row = 0, rows = values.length(); row < rows; ++row) out.Add(offsets[row + 1] - offsets[row]);
}

void AddTags(ByteWriter& out, const arrow::Array& unions) { AddNumbers<char, ByteWriter>(out, *Children(unions)[0]); }

class StructEncoder final : public ValueWriter {
 public:
  Result<void> Write(const arrow::Array& /*values*/) override { return {}; }
};

class DecimalEncoder final : public ValueWriter {
 public:
  DecimalEncoder(int scale, const ChunkCodec& codec) : scale_(scale), digits_(codec), scales_(codec, true) {
    SetStreams({{Stream::DATA, &digits_}, {Stream::SECONDARY, &scales_}}, Encoding::DIRECT_V2);
  }

  Result<void> Write(const arrow::Array& values) override {
    std::string bytes;
    for (const __uint128_t value : SpanOf<__uint128_t>(values)) {
      AppendVarint(bytes, Zigzag(value));
      scales_.Add(scale_);
    }
    digits_.Append(bytes);
    return {};
  }

 private:
  int scale_;
  OutputStream digits_;
  IntegerWriter scales_;
};

class TimestampEncoder final : public ValueWriter {
 public:
  explicit TimestampEncoder(const ChunkCodec& codec) : seconds_(codec, true), fractions_(codec, false) {
    SetStreams({{Stream::DATA, &seconds_}, {Stream::SECONDARY, &fractions_}}, Encoding::DIRECT_V2);
  }

  Result<void> Write(const arrow::Array& values) override {
    for (const Int128 time : SpanOf<Int128>(values)) {
      auto seconds = static_cast<int64_t>(time / kNanosPerSecond);
      auto nanos = static_cast<int64_t>(time - (Int128{seconds} * kNanosPerSecond));
      if (nanos < 0) {
        nanos += kNanosPerSecond;
        if (nanos < kNanosPerMilli) --seconds;
        if (seconds == 0) return Unwritable(time);
      }
      seconds_.Add(seconds - kTimestampBase);
      fractions_.Add(WithoutZeros(nanos));
    }
    return {};
  }

 private:
  static int64_t WithoutZeros(int64_t nanos) {
    if (nanos == 0 || nanos % 100 != 0) return nanos << 3;
    int64_t zeros = 1;
    for (nanos /= 100; nanos % 10 == 0 && zeros < 7; nanos /= 10) ++zeros;
    return (nanos << 3) | zeros;
  }

  static std::unexpected<Error> Unwritable(Int128 time) {
    std::string text;
    AppendTimestamp(text, time);
    return Fail(Code::kInvalidArgument, "ORC cannot hold {}: it would read back a second later; use PARQUET", text);
  }

  IntegerWriter seconds_;
  IntegerWriter fractions_;
};

// Collects a dictionary, until too many values turn out to be distinct.
class StringEncoder final : public ValueWriter {
 public:
  StringEncoder(const ChunkCodec& codec, bool try_dictionary)
      : bytes_(codec), lengths_(codec, false), code_stream_(codec, false), direct_(!try_dictionary) {
    SetStreams({{Stream::DATA, &bytes_}, {Stream::LENGTH, &lengths_}}, Encoding::DIRECT_V2);
  }

  Result<void> Write(const arrow::Array& values) override {
    const StringView strings(values);
    if (direct_) {
      AddLengths(lengths_, values);
      if (values.length() > 0) bytes_.Append({strings[0].begin(), strings[values.length() - 1].end()});
      return {};
    }
    for (int64_t row = 0, rows = values.length(); row < rows; ++row) {
      auto found = code_of_.find(strings[row]);
      if (found == code_of_.end()) {
        found = code_of_.emplace(entries_.emplace_back(strings[row]), code_of_.size()).first;
        entry_bytes_ += strings[row].size() + kBytesPerEntry;
      }
      codes_.push_back(found->second);
    }
    if (codes_.size() >= kSample && !DictionaryPays()) GiveUpDictionary();
    return {};
  }

  void Mark() override { direct_ ? ValueWriter::Mark() : zone_starts_.push_back(codes_.size()); }

  Encoding Finish() override {
    if (!direct_ && !DictionaryPays()) GiveUpDictionary();
    if (direct_) return ValueWriter::Finish();
    Selection order = RowRange(0, entries_.size());
    std::ranges::sort(order, {}, [&](uint32_t code) -> std::string_view { return entries_[code]; });
    Selection rank(order.size());
    for (uint32_t place = 0; const uint32_t code : order) {
      rank[code] = place++;
      Add(entries_[code]);
    }
    Replay([&] { code_stream_.Mark(); }, [&](uint32_t code) { code_stream_.Add(rank[code]); });
    SetStreams({{Stream::DATA, &code_stream_}, {Stream::LENGTH, &lengths_}, {Stream::DICTIONARY_DATA, &bytes_}},
               Encoding::DICTIONARY_V2);
    Encoding encoding = ValueWriter::Finish();
    encoding.set_dictionary_size(static_cast<uint32_t>(entries_.size()));
    return encoding;
  }

  [[nodiscard]] size_t size() const override {
    return ValueWriter::size() + entry_bytes_ + (codes_.size() * sizeof(uint32_t));
  }

 private:
  static constexpr size_t kSample = 10'000;
  static constexpr size_t kBytesPerEntry = 64;

  [[nodiscard]] bool DictionaryPays() const { return entries_.size() < codes_.size() * 4 / 5; }

  void Add(std::string_view value) {
    bytes_.Append(value);
    lengths_.Add(std::ssize(value));
  }

  template <typename OnZone, typename OnCode>
  void Replay(OnZone on_zone, OnCode on_code) {
    zone_starts_.push_back(codes_.size());
    for (size_t zone = 0; zone + 1 < zone_starts_.size(); ++zone) {
      on_zone();
      for (size_t row = zone_starts_[zone]; row < zone_starts_[zone + 1]; ++row) on_code(codes_[row]);
    }
  }

  void GiveUpDictionary() {
    direct_ = true;
    Replay([&] { Mark(); }, [&](uint32_t code) { Add(entries_[code]); });
    code_of_ = decltype(code_of_)();
    entries_.clear();
    codes_ = Selection();
    entry_bytes_ = 0;
  }

  OutputStream bytes_;
  IntegerWriter lengths_;
  IntegerWriter code_stream_;
  bool direct_;
  std::deque<std::string> entries_;
  absl::flat_hash_map<std::string_view, uint32_t> code_of_;
  size_t entry_bytes_ = 0;
  Selection codes_;
  std::vector<size_t> zone_starts_;
};

}  // namespace

void ValueWriter::Mark() {
  for (const auto& [kind, stream] : streams_) stream->Mark();
}

Encoding ValueWriter::Finish() {
  Encoding encoding;
  encoding.set_kind(encoding_);
  return encoding;
}

size_t ValueWriter::size() const {
  size_t size = 0;
  for (const auto& [kind, stream] : streams_) size += stream->size();
  return size;
}

std::unique_ptr<ValueWriter> ValueWriter::Make(const Type& type, const ChunkCodec& codec) {
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return MakeOneStream<BitWriter>(Stream::DATA, AddBits, codec);
    case TypeKind::kTinyInt:
      return MakeOneStream<ByteWriter>(Stream::DATA, AddNumbers<char, ByteWriter>, codec);
    case TypeKind::kSmallInt:
      return MakeOneStream<IntegerWriter>(Stream::DATA, AddNumbers<int16_t>, codec, true);
    case TypeKind::kInt:
    case TypeKind::kDate:
      return MakeOneStream<IntegerWriter>(Stream::DATA, AddNumbers<int32_t>, codec, true);
    case TypeKind::kBigInt:
      return MakeOneStream<IntegerWriter>(Stream::DATA, AddNumbers<int64_t>, codec, true);
    case TypeKind::kFloat:
      return MakeOneStream<OutputStream>(Stream::DATA, AddRaw<float>, codec);
    case TypeKind::kDouble:
      return MakeOneStream<OutputStream>(Stream::DATA, AddRaw<double>, codec);
    case TypeKind::kDecimal:
      return std::make_unique<DecimalEncoder>(type.scale(), codec);
    case TypeKind::kTimestamp:
      return std::make_unique<TimestampEncoder>(codec);
    case TypeKind::kArray:
    case TypeKind::kMap:
      return MakeOneStream<IntegerWriter>(Stream::LENGTH, AddLengths, codec, false);
    case TypeKind::kStruct:
      if (type.IsUnion()) return MakeOneStream<ByteWriter>(Stream::DATA, AddTags, codec);
      return std::make_unique<StructEncoder>();
    default:
      return std::make_unique<StringEncoder>(codec, type.IsString());
  }
}

}  // namespace skep::warehouse::orc

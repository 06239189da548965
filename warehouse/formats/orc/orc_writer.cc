#include <algorithm>
#include <utility>

#include "warehouse/formats/columnar/write_share.h"
#include "warehouse/formats/orc/bloom_filter.h"
#include "warehouse/formats/orc/orc.h"
#include "warehouse/formats/orc/statistics.h"
#include "warehouse/formats/orc/value_writer.h"
#include "warehouse/types/take.h"
#include "warehouse/types/value_text.h"

namespace skep::warehouse {
namespace orc {
namespace {

constexpr uint64_t kChunkSize = 64 << 10;
constexpr uint64_t kDefaultZoneRows = 10'000;
// A number that no writer has registered, so that readers assume none of their faults.
constexpr uint32_t kWriter = 0x534b;
constexpr uint32_t kWriterVersion = 9;
constexpr uint32_t kMinorVersion = 12;

std::string Compressed(const ChunkCodec& codec, const google::protobuf::MessageLite& message) {
  OutputStream stream(codec);
  stream.Append(message.SerializeAsString());
  return stream.Finish();
}

Result<ArrayPtr> WithoutNulls(const ArrayPtr& array) {
  const NullView nulls(*array);
  if (!nulls.any()) return array;
  Selection rows;
  for (uint32_t row = 0; row < array->length(); ++row) {
    if (!nulls[row]) rows.push_back(row);
  }
  return Take(*array, rows);
}

Result<ArrayPtr> Padded(const arrow::Array& values, const Type& type) {
  const StringView strings(values);
  StringWriter out(values.length());
  for (int64_t row = 0; row < values.length(); ++row) {
    const size_t length = std::min<size_t>(CountCharacters(strings[row]), type.length());
    out.Append(std::string(strings[row]).append(type.length() - length, ' '));
  }
  return out.Finish(type);
}

struct StripeParts {
  std::vector<std::pair<meta::Stream, std::string>> indexes;
  std::vector<std::pair<meta::Stream, std::string>> data;
  meta::StripeFooter footer;
  meta::Metadata::StripeStatistics statistics;
};

// One column of one stripe, without those inside it.
class ColumnWriter {
 public:
  ColumnWriter(const Type& type, const ChunkCodec& codec)
      : type_(type), codec_(codec), present_(codec), values_(ValueWriter::Make(type, codec)) {}

  // With a Bloom filter for that many values, unless it is zero.
  void StartZone(uint64_t bloom_values) {
    if (bloom_values > 0) *blooms_.add_filters() = MakeBloomFilter(bloom_values);
    present_.Mark();
    values_->Mark();
    index_.add_entries();
  }

  // Returns the values that are not NULL.
  Result<ArrayPtr> Write(const ArrayPtr& array) {
    const NullView nulls(*array);
    if (nulls.any()) {
      for (int64_t row = 0, rows = array->length(); row < rows; ++row) present_.AddBit(!nulls[row]);
    } else {
      present_.AddOnes(array->length());
    }
    TRY_ASSIGN(ArrayPtr values, WithoutNulls(array));
    if (type_.kind() == TypeKind::kChar) {
      TRY_ASSIGN(values, Padded(*values, type_));
    }
    meta::Statistics statistics = Measure(type_, *values);
    statistics.set_has_null(nulls.any());
    Merge(*index_.mutable_entries()->rbegin()->mutable_statistics(), statistics, type_);
    if (blooms_.filters_size() > 0) AddToBloomFilter(*blooms_.mutable_filters()->rbegin(), type_, *values);
    TRY(values_->Write(*values));
    return values;
  }

  [[nodiscard]] size_t size() const { return present_.size() + values_->size(); }

  void Finish(uint32_t column, StripeParts& parts) {
    meta::Statistics& statistics = *parts.statistics.add_columns();
    for (const auto& entry : index_.entries()) Merge(statistics, entry.statistics(), type_);
    *parts.footer.add_columns() = values_->Finish();
    ValueWriter::Streams streams = values_->streams();
    if (statistics.has_null()) streams.emplace(streams.begin(), meta::Stream::PRESENT, &present_);
    meta::Stream label;
    label.set_column(column);
    for (const auto& [kind, stream] : streams) {
      for (int zone = 0; const std::vector<uint64_t>& positions : stream->positions()) {
        index_.mutable_entries(zone++)->mutable_positions()->Add(positions.begin(), positions.end());
      }
      label.set_kind(kind);
      parts.data.emplace_back(label, stream->Finish());
    }
    label.set_kind(meta::Stream::ROW_INDEX);
    parts.indexes.emplace_back(label, Compressed(codec_, index_));
    label.set_kind(meta::Stream::BLOOM_FILTER_UTF8);
    if (blooms_.filters_size() > 0) parts.indexes.emplace_back(label, Compressed(codec_, blooms_));
  }

 private:
  const Type& type_;
  const ChunkCodec& codec_;
  BitWriter present_;
  std::unique_ptr<ValueWriter> values_;
  meta::RowIndex index_;
  meta::BloomFilters blooms_;
};

class OrcWriter final : public RowWriter {
 public:
  OrcWriter(const pb::OrcFormat& format, std::vector<Column> columns, ByteSink sink)
      : row_type_(Type::Struct(std::move(columns))),
        sink_(std::move(sink)),
        share_(format.stripe_bytes()),
        zone_rows_(format.row_index_stride() > 0 ? format.row_index_stride() : kDefaultZoneRows) {}

  Result<void> Open(const pb::OrcFormat& format, meta::PostScript::Compression compression) {
    script_.set_compression(compression);
    TRY_ASSIGN(codec_, ChunkCodec::Make(compression, kChunkSize));
    footer_.set_rows(0);
    TRY(AddType(row_type_));
    has_bloom_.resize(types_.size());
    for (int i = 0; const Column& column : row_type_.fields()) {
      const auto named = [&](std::string_view name) { return name == column.name || name == "*"; };
      has_bloom_[footer_.types(0).children(i++)] =
          CanHaveBloomFilter(column.type) && std::ranges::any_of(format.bloom_filter_columns(), named);
    }
    return Send(kMagic);
  }

  Result<void> Write(const Batch& batch) override {
    const ArrayPtr all = MakeStruct(row_type_, Validity(batch.rows), batch.columns);
    for (int64_t first = 0, count = 0; first < batch.rows; first += count) {
      if (stripe_rows_ == 0) {
        for (const Type* type : types_) columns_.push_back(std::make_unique<ColumnWriter>(*type, codec_));
      }
      if (stripe_rows_ % zone_rows_ == 0) {
        for (size_t i = 0; i < columns_.size(); ++i) columns_[i]->StartZone(has_bloom_[i] ? zone_rows_ : 0);
      }
      count = std::min<int64_t>(batch.rows - first, zone_rows_ - (stripe_rows_ % zone_rows_));
      TRY(WriteColumn(0, all->Slice(first, count)));
      stripe_rows_ += count;
      size_t bytes = 0;
      for (const auto& column : columns_) bytes += column->size();
      if (share_.IsFull(bytes, stripe_rows_)) TRY(FinishStripe());
    }
    return {};
  }

  Result<void> Finish() override {
    if (stripe_rows_ > 0) TRY(FinishStripe());
    footer_.set_header_length(kMagic.size());
    footer_.set_content_length(offset_);
    footer_.set_row_index_stride(static_cast<uint32_t>(zone_rows_));
    footer_.set_writer(kWriter);
    footer_.set_calendar(meta::Footer::GREGORIAN);
    footer_.set_software("Skep");
    const std::string metadata = Compressed(codec_, metadata_);
    const std::string footer = Compressed(codec_, footer_);
    script_.set_footer_length(footer.size());
    script_.set_metadata_length(metadata.size());
    script_.set_chunk_size(kChunkSize);
    script_.add_version(0);
    script_.add_version(kMinorVersion);
    script_.set_writer_version(kWriterVersion);
    script_.set_magic(kMagic);
    const std::string script = script_.SerializeAsString();
    return Send(metadata + footer + script + static_cast<char>(script.size()));
  }

 private:
  Result<void> AddType(const Type& type) {
    const auto* kind = std::ranges::find(kKinds, type.kind(), &decltype(kKinds)::value_type::second);
    if (kind == kKinds.end()) return Fail(Code::kUnsupported, "ORC has no type for {}", type.ToString());
    types_.push_back(&type);
    footer_.add_statistics()->set_values(0);
    meta::Type& stored = *footer_.add_types();
    stored.set_kind(type.IsUnion() ? meta::Type::UNIONTYPE : kind->first);
    if (type.kind() == TypeKind::kChar || type.kind() == TypeKind::kVarchar) stored.set_length(type.length());
    if (type.kind() == TypeKind::kDecimal) {
      stored.set_precision(type.precision());
      stored.set_scale(type.scale());
    }
    for (const Column& field : type.IsUnion() ? type.alternatives() : std::span(type.fields())) {
      if (stored.kind() == meta::Type::STRUCT) stored.add_names(field.name);
      stored.add_children(footer_.types_size());
      TRY(AddType(field.type));
    }
    return {};
  }

  Result<void> WriteColumn(uint32_t column, const ArrayPtr& array) {
    TRY_ASSIGN(const ArrayPtr values, columns_[column]->Write(array));
    const meta::Type& stored = footer_.types(static_cast<int>(column));
    if (stored.children().empty() || values->length() == 0) return {};
    if (stored.kind() == meta::Type::UNIONTYPE) return WriteAlternatives(stored, Children(*values));
    for (int i = 0; ArrayPtr& child : Children(*values)) {
      if (stored.kind() != meta::Type::STRUCT) {
        const auto* offsets = Values<int32_t>(*values);
        child = child->Slice(offsets[0], offsets[values->length()] - offsets[0]);
      }
      const Result<void> written = WriteColumn(stored.children(i), child);
      if (!written) return column == 0 ? WithContext(written, "column " + stored.names(i)) : written;
      ++i;
    }
    return {};
  }

  // Each holds only the rows that have its tag.
  Result<void> WriteAlternatives(const meta::Type& stored, const std::vector<ArrayPtr>& fields) {
    std::vector<Selection> rows(stored.children_size());
    for (uint32_t row = 0; const uint8_t tag : SpanOf<uint8_t>(*fields[0])) rows[tag].push_back(row++);
    for (int tag = 0; tag < stored.children_size(); ++tag) {
      TRY_ASSIGN(const ArrayPtr chosen, Take(*fields[tag + 1], rows[tag]));
      TRY(WriteColumn(stored.children(tag), chosen));
    }
    return {};
  }

  Result<void> FinishStripe() {
    StripeParts parts;
    for (uint32_t column = 0; column < types_.size(); ++column) {
      columns_[column]->Finish(column, parts);
      Merge(*footer_.mutable_statistics(column), parts.statistics.columns(column), *types_[column]);
    }
    columns_.clear();
    meta::Stripe& stripe = *footer_.add_stripes();
    stripe.set_offset(offset_);
    stripe.set_rows(std::exchange(stripe_rows_, 0));
    TRY_ASSIGN(const uint64_t index_length, SendStreams(parts.indexes, parts.footer));
    TRY_ASSIGN(const uint64_t data_length, SendStreams(parts.data, parts.footer));
    parts.footer.set_time_zone("UTC");
    const std::string footer = Compressed(codec_, parts.footer);
    stripe.set_index_length(index_length);
    stripe.set_data_length(data_length);
    stripe.set_footer_length(footer.size());
    footer_.set_rows(footer_.rows() + stripe.rows());
    *metadata_.add_stripes() = std::move(parts.statistics);
    return Send(footer);
  }

  // Returns their size.
  Result<uint64_t> SendStreams(std::span<std::pair<meta::Stream, std::string>> streams, meta::StripeFooter& footer) {
    const uint64_t start = offset_;
    for (auto& [label, bytes] : streams) {
      label.set_length(bytes.size());
      *footer.add_streams() = label;
      TRY(Send(bytes));
    }
    return offset_ - start;
  }

  Result<void> Send(std::string_view bytes) {
    offset_ += bytes.size();
    return sink_(bytes);
  }

  const Type row_type_;
  ByteSink sink_;
  WriteShare share_;
  uint64_t zone_rows_;
  ChunkCodec codec_;
  std::vector<const Type*> types_;  // By column number.
  std::vector<bool> has_bloom_;
  uint64_t offset_ = 0;
  meta::Metadata metadata_;
  meta::Footer footer_;
  meta::PostScript script_;

  std::vector<std::unique_ptr<ColumnWriter>> columns_;
  uint64_t stripe_rows_ = 0;
};

Result<meta::PostScript::Compression> CompressionOf(pb::StorageFormat::Codec codec) {
  switch (codec) {
    case pb::StorageFormat::NONE:
      return meta::PostScript::NONE;
    case pb::StorageFormat::DEFLATE:
    case pb::StorageFormat::GZIP:
      return meta::PostScript::ZLIB;
    case pb::StorageFormat::UNSPECIFIED:
    case pb::StorageFormat::SNAPPY:
      return meta::PostScript::SNAPPY;
    case pb::StorageFormat::LZ4:
      return meta::PostScript::LZ4;
    case pb::StorageFormat::ZSTD:
      return meta::PostScript::ZSTD;
    default:
      return Fail(Code::kUnsupported, "ORC cannot be compressed with {}", pb::StorageFormat::Codec_Name(codec));
  }
}

}  // namespace
}  // namespace orc

Result<std::unique_ptr<RowWriter>> OpenOrcWriter(const pb::StorageFormat& format, std::vector<Column> columns,
                                                 ByteSink sink) {
  TRY_ASSIGN(const auto compression, orc::CompressionOf(format.codec()));
  auto writer = std::make_unique<orc::OrcWriter>(format.orc(), std::move(columns), std::move(sink));
  TRY(writer->Open(format.orc(), compression));
  return writer;
}

}  // namespace skep::warehouse

#include "warehouse/formats/storage_format.h"

#include <algorithm>
#include <array>
#include <limits>

#include "common/text.h"
#include "warehouse/formats/avro/avro_columns.h"
#include "warehouse/formats/compression.h"
#include "warehouse/formats/format_properties.h"
#include "warehouse/formats/output_codec.h"
#include "warehouse/formats/text/bzip2_split.h"
#include "warehouse/formats/text/text_format.h"

namespace skep::warehouse {
namespace {

using Kind = pb::StorageFormat::KindCase;
using enum pb::StorageFormat::KindCase;

constexpr std::string_view kJsonSerde = "org.apache.hadoop.hive.serde2.JsonSerDe";
constexpr std::string_view kRcTextSerde = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe";
constexpr std::string_view kRcBinarySerde = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe";

struct NamedFormat {
  std::string_view name;
  // Another name for it, or empty.
  std::string_view alias;
  Kind kind;
  StorageClasses classes;
};

constexpr auto kFormats = std::to_array<NamedFormat>({
    {"TEXTFILE", "", kText, {kTextSerde, kTextInputFormat, kTextOutputFormat}},
    {"JSONFILE", "", kText, {kJsonSerde, kTextInputFormat, kTextOutputFormat}},
    {"SEQUENCEFILE",
     "",
     kSequence,
     {kTextSerde, "org.apache.hadoop.mapred.SequenceFileInputFormat",
      "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat"}},
    {"RCFILE",
     "",
     kRc,
     {kRcBinarySerde, "org.apache.hadoop.hive.ql.io.RCFileInputFormat",
      "org.apache.hadoop.hive.ql.io.RCFileOutputFormat"}},
    {"AVRO",
     "AVROFILE",
     kAvro,
     {"org.apache.hadoop.hive.serde2.avro.AvroSerDe", "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat",
      "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat"}},
    {"ORC",
     "ORCFILE",
     kOrc,
     {"org.apache.hadoop.hive.ql.io.orc.OrcSerde", "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
      "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat"}},
    {"PARQUET",
     "PARQUETFILE",
     kParquet,
     {"org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
      "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
      "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"}},
});

// Input and output formats that older scripts name.
constexpr auto kOtherFormatClasses = std::to_array<std::pair<std::string_view, Kind>>({
    {"org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat", kText},
    {"org.apache.hadoop.mapred.TextOutputFormat", kText},
    {"org.apache.hadoop.mapred.SequenceFileOutputFormat", kSequence},
    {"parquet.hive.DeprecatedParquetInputFormat", kParquet},
    {"parquet.hive.DeprecatedParquetOutputFormat", kParquet},
});

constexpr auto kTextSerdes = std::to_array<std::pair<std::string_view, TextSyntax>>({
    {kTextSerde, TextSyntax::kDelimited},
    {"org.apache.hadoop.hive.serde2.MultiDelimitSerDe", TextSyntax::kDelimited},
    {"org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe", TextSyntax::kDelimited},
    {"org.apache.hadoop.hive.serde2.OpenCSVSerde", TextSyntax::kCsv},
    {kJsonSerde, TextSyntax::kJson},
    {"org.apache.hive.hcatalog.data.JsonSerDe", TextSyntax::kJson},
    {"org.apache.hadoop.hive.serde2.RegexSerDe", TextSyntax::kRegex},
    {"org.apache.hadoop.hive.contrib.serde2.RegexSerDe", TextSyntax::kRegex},
});

template <typename Value, size_t kSize>
std::optional<Value> Lookup(const std::array<std::pair<std::string_view, Value>, kSize>& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Value>::first);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

const NamedFormat& FormatOfKind(Kind kind) { return *std::ranges::find(kFormats, kind, &NamedFormat::kind); }

Result<Kind> KindOfClass(std::string_view name, std::string_view StorageClasses::* role) {
  for (const NamedFormat& format : kFormats) {
    if (format.classes.*role == name) return format.kind;
  }
  if (const std::optional<Kind> kind = Lookup(kOtherFormatClasses, name)) return *kind;
  return Fail(Code::kUnsupported, "the file format {} is not supported", name);
}

Result<void> CheckSerde(std::string_view serde, Kind kind) {
  const auto holds = [&](const NamedFormat& format) {
    if (format.kind == kText || format.kind == kSequence) return Lookup(kTextSerdes, serde).has_value();
    // ROW FORMAT DELIMITED ... STORED AS RCFILE can leave the text serde in a catalog.
    if (format.kind == kRc && (serde == kRcTextSerde || serde == kTextSerde)) return true;
    return serde == format.classes.serde || (format.kind == kParquet && serde == "parquet.hive.serde.ParquetHiveSerDe");
  };
  if (holds(FormatOfKind(kind))) return {};
  const auto* home = std::ranges::find_if(kFormats, holds);
  if (home == kFormats.end()) return Fail(Code::kUnsupported, "the serde {} is not supported", serde);
  return Fail(Code::kInvalidArgument, "the serde {} needs STORED AS {}, not {}", serde, home->name,
              FormatOfKind(kind).name);
}

Result<void> ReadAvroProperties(const FormatProperties& properties, pb::AvroFormat& avro) {
  std::string schema = properties.Find(kAvroSchemaProperty).value_or("none");
  if (schema == "none" && properties.Find(kAvroSchemaUrlProperty))
    schema = properties.Find(kAvroSchemaCopyProperty).value_or("none");
  if (schema == "none") return {};
  avro.set_schema(schema);
  TRY(AvroColumns(schema));
  return {};
}

Result<void> ReadParquetProperties(const FormatProperties& properties, pb::ParquetFormat& parquet) {
  TRY_ASSIGN(const bool by_position, properties.Flag("parquet.column.index.access"));
  TRY_ASSIGN(const uint32_t bytes, properties.Count("parquet.block.size", std::numeric_limits<uint32_t>::max()));
  parquet.set_by_position(by_position);
  parquet.set_row_group_bytes(bytes);
  return {};
}

Result<void> ReadOrcProperties(const FormatProperties& properties, pb::OrcFormat& orc) {
  TRY_ASSIGN(const bool by_position, properties.Flag("orc.force.positional.evolution"));
  TRY_ASSIGN(const uint32_t bytes, properties.Count("orc.stripe.size", std::numeric_limits<uint32_t>::max()));
  TRY_ASSIGN(const uint32_t stride, properties.Count("orc.row.index.stride", std::numeric_limits<int32_t>::max()));
  orc.set_by_position(by_position);
  orc.set_stripe_bytes(bytes);
  orc.set_row_index_stride(stride);
  if (const std::optional<std::string> names = properties.Find("orc.bloom.filter.columns")) {
    for (const std::string_view name : Split(*names, ',')) orc.add_bloom_filter_columns(ToLower(Trim(name)));
  }
  return {};
}

Result<void> ReadRecordProperties(const FormatProperties& properties, std::span<const Column> columns,
                                  pb::StorageFormat& format) {
  const std::optional<std::string> element = properties.Find("skep.xml.element");
  TRY_ASSIGN(const bool verbatim, properties.Flag("skep.text.verbatim"));
  if (!element && !verbatim) return {};
  if (columns.size() != 1 || columns.front().type.kind() != TypeKind::kString || element == "") {
    return Fail(Code::kInvalidArgument, "{} one STRING column",
                element ? "skep.xml.element needs a name, and" : "skep.text.verbatim needs");
  }
  element ? format.mutable_xml()->set_element(*element) : format.mutable_text()->set_verbatim(true);
  return {};
}

Result<void> ReadProperties(Kind kind, std::string_view serde, const FormatProperties& properties,
                            std::span<const Column> columns, pb::StorageFormat& format) {
  const auto read_text = [&](pb::TextFormat& text) -> Result<void> {
    TRY_ASSIGN(text, MakeTextFormat(Lookup(kTextSerdes, serde).value_or(TextSyntax::kDelimited), properties, columns));
    if (kind == kText || (text.header_lines() == 0 && text.footer_lines() == 0)) return {};
    return Fail(Code::kUnsupported, "skipping header or footer lines is supported only for text files");
  };
  switch (kind) {
    case kSequence:
      return read_text(*format.mutable_sequence()->mutable_rows());
    case kRc:
      format.mutable_rc();
      return serde == kRcBinarySerde ? Result<void>() : read_text(*format.mutable_rc()->mutable_text());
    case kAvro:
      return ReadAvroProperties(properties, *format.mutable_avro());
    case kParquet:
      return ReadParquetProperties(properties, *format.mutable_parquet());
    case kOrc:
      return ReadOrcProperties(properties, *format.mutable_orc());
    default:
      TRY(read_text(*format.mutable_text()));
      return ReadRecordProperties(properties, columns, format);
  }
}

}  // namespace

Result<StorageClasses> ClassesOfStoredAs(std::string_view name) {
  for (const NamedFormat& format : kFormats) {
    if (EqualsIgnoreCase(name, format.name) || (!name.empty() && EqualsIgnoreCase(name, format.alias))) {
      return format.classes;
    }
  }
  return Fail(Code::kUnsupported,
              "STORED AS {} is not supported; use TEXTFILE, JSONFILE, ORC, PARQUET, SEQUENCEFILE, RCFILE or AVRO",
              name);
}

Result<pb::StorageFormat> MakeStorageFormat(const StorageDescription& description, std::span<const Column> columns) {
  TRY_ASSIGN(StorageClasses classes,
             ClassesOfStoredAs(description.stored_as.empty() ? "TEXTFILE" : description.stored_as));
  if (!description.serde.empty()) classes.serde = description.serde;
  if (!description.input_format.empty()) classes.input_format = description.input_format;
  TRY_ASSIGN(const Kind kind, KindOfClass(classes.input_format, &StorageClasses::input_format));
  if (!description.output_format.empty()) {
    TRY_ASSIGN(const Kind written, KindOfClass(description.output_format, &StorageClasses::output_format));
    if (written != kind) {
      return Fail(Code::kInvalidArgument, "the input format {} cannot read what the output format {} writes",
                  classes.input_format, description.output_format);
    }
  }
  TRY(CheckSerde(classes.serde, kind));
  const FormatProperties properties(description);
  pb::StorageFormat format;
  TRY(ReadProperties(kind, classes.serde, properties, columns, format));
  const auto with_union = std::ranges::find_if(columns, &Type::HoldsUnion, &Column::type);
  if (with_union != columns.end() && (format.has_parquet() || format.text().has_json())) {
    return Fail(Code::kUnsupported, "column {} has a UNIONTYPE, which Parquet and JSON tables cannot hold",
                with_union->name);
  }
  TRY(ChooseColumnarCodec([&](std::string_view name) { return properties.Find(name); }, format));
  return format;
}

bool IsSplittable(const pb::StorageFormat& format, std::string_view path) {
  if (format.has_xml()) return !IsCompressedName(path);
  if (!format.has_text()) return true;
  if (IsCompressedName(path)) return HasSplittableBlocks(format.text(), path);
  // Finding out whether a split starts in quotes takes bytes that mean what they do in ASCII.
  return !format.text().has_csv() || format.text().encoding().empty();
}

}  // namespace skep::warehouse

#include <algorithm>
#include <array>
#include <utility>

#include "common/text.h"
#include "warehouse/formats/columnar/columnar_reader.h"
#include "warehouse/formats/columnar/schema_match.h"
#include "warehouse/formats/orc/column_reader.h"
#include "warehouse/formats/orc/orc.h"
#include "warehouse/formats/orc/statistics.h"

namespace skep::warehouse {
namespace orc {
namespace {

constexpr auto kAcidColumns = std::to_array<std::string_view>(
    {"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"});

// The end of a file, and what it points to.
class Tail {
 public:
  explicit Tail(const ByteSource& source) : source_(source) {}

  Result<void> Read() {
    TRY_ASSIGN(const uint64_t end, ReadPostScript());
    TRY_ASSIGN(codec_, ChunkCodec::Make(script_.compression(), script_.chunk_size()));
    if (script_.footer_length() > end || script_.metadata_length() > end - script_.footer_length()) {
      return Damaged("its footer is longer than the file");
    }
    footer_offset_ = end - script_.footer_length();
    TRY(InputStream(source_, codec_, {.offset = footer_offset_, .length = script_.footer_length()}).Parse(footer_));
    uint64_t rows = 0;
    for (const meta::Stripe& stripe : footer_.stripes()) {
      rows += stripe.rows();
      if (Int128{stripe.offset()} + stripe.index_length() + stripe.data_length() + stripe.footer_length() > end) {
        return Damaged("a stripe lies beyond its end");
      }
    }
    if (rows != footer_.rows()) return Damaged("its counts of rows disagree");
    return {};
  }

  [[nodiscard]] const meta::Footer& footer() const { return footer_; }
  [[nodiscard]] uint32_t writer_version() const { return script_.writer_version(); }

  // The same object for as long as the same stripe is asked for.
  Result<std::shared_ptr<Stripe>> GetStripe(size_t number) {
    if (!stripe_ || stripe_number_ != number) {
      TRY_ASSIGN(Stripe opened, Stripe::Open(source_, codec_, footer_.stripes(static_cast<int>(number))));
      stripe_ = std::make_shared<Stripe>(std::move(opened));
      stripe_number_ = number;
    }
    return stripe_;
  }

  // Empty if the file has none.
  Result<const meta::Statistics*> StripeStatistics(size_t stripe, uint32_t column) {
    if (!metadata_) {
      const Extent extent{.offset = footer_offset_ - script_.metadata_length(), .length = script_.metadata_length()};
      TRY(InputStream(source_, codec_, extent).Parse(metadata_.emplace()));
    }
    if (metadata_->stripes_size() != footer_.stripes_size()) return &meta::Statistics::default_instance();
    const auto& columns = metadata_->stripes(static_cast<int>(stripe)).columns();
    return std::cmp_less(column, columns.size()) ? &columns[static_cast<int>(column)]
                                                 : &meta::Statistics::default_instance();
  }

 private:
  // Returns where it starts.
  Result<uint64_t> ReadPostScript() {
    constexpr uint64_t kMaxBytes = 256;
    std::string bytes(std::min(source_.length, kMaxBytes), '\0');
    if (!bytes.empty()) TRY(source_.read(source_.length - bytes.size(), bytes));
    const size_t size = bytes.empty() ? 0 : static_cast<uint8_t>(bytes.back());
    const bool parses = size < bytes.size() && script_.ParseFromString(bytes.substr(bytes.size() - 1 - size, size)) &&
                        script_.has_footer_length();
    if (parses && script_.magic() == kMagic) return source_.length - 1 - size;
    bytes.resize(std::min(bytes.size(), kMagic.size()));
    if (!bytes.empty()) TRY(source_.read(0, bytes));
    if (bytes != kMagic) return Fail(Code::kCorrupt, "not an ORC file");
    return Fail(Code::kCorrupt, "the ORC file is truncated");
  }

  const ByteSource& source_;
  meta::PostScript script_;
  ChunkCodec codec_;
  meta::Footer footer_;
  uint64_t footer_offset_ = 0;
  std::optional<meta::Metadata> metadata_;
  std::shared_ptr<Stripe> stripe_;
  size_t stripe_number_ = 0;
};

class Cursor final : public ColumnCursor {
 public:
  Cursor(std::shared_ptr<Stripe> stripe, ColumnReader reader, uint64_t zone_rows)
      : stripe_(std::move(stripe)), reader_(std::move(reader)), zone_rows_(zone_rows) {}

  Result<Coded> Read(uint64_t first, size_t count) override {
    constexpr uint64_t kRowsSkippedAtOnce = 1024;
    if (zone_rows_ > 0 && first - (first % zone_rows_) > row_) {
      TRY(reader_.Seek(first / zone_rows_));
      row_ = first - (first % zone_rows_);
    }
    for (; row_ < first; row_ += kRowsSkippedAtOnce) TRY(reader_.Read(std::min(first - row_, kRowsSkippedAtOnce)));
    row_ = first + count;
    return reader_.Read(count);
  }

 private:
  std::shared_ptr<Stripe> stripe_;
  ColumnReader reader_;
  uint64_t zone_rows_;  // Zero without a row index.
  uint64_t row_ = 0;
};

class OrcColumn final : public FileColumn {
 public:
  OrcColumn(Tail& tail, Field field) : tail_(tail), field_(std::move(field)) {}

  [[nodiscard]] const Type& type() const override { return field_.type; }
  Result<uint64_t> Bytes(size_t group) override { return BytesOf(field_, group); }

  Result<ColumnSummary> Summarize(size_t group, std::optional<size_t> zone) override {
    if (!zone) {
      TRY_ASSIGN(const meta::Statistics* statistics, tail_.StripeStatistics(group, field_.column));
      return orc::Summarize(*statistics, field_, tail_.writer_version());
    }
    TRY_ASSIGN(const std::shared_ptr<Stripe> stripe, tail_.GetStripe(group));
    TRY_ASSIGN(const meta::RowIndex::Entry* entry, stripe->IndexEntry(field_.column, *zone));
    return entry == nullptr ? ColumnSummary{} : orc::Summarize(entry->statistics(), field_, tail_.writer_version());
  }

  Result<std::unique_ptr<ColumnCursor>> Open(size_t group) override {
    TRY_ASSIGN(std::shared_ptr<Stripe> stripe, tail_.GetStripe(group));
    TRY_ASSIGN(ColumnReader reader, ColumnReader::Open(*stripe, field_));
    const bool indexed = stripe->Has(field_.column, meta::Stream::ROW_INDEX);
    return std::make_unique<Cursor>(std::move(stripe), std::move(reader),
                                    indexed ? tail_.footer().row_index_stride() : 0);
  }

 private:
  Result<uint64_t> BytesOf(const Field& field, size_t group) {
    if (field.type.kind() == TypeKind::kVoid) return 0;
    TRY_ASSIGN(const meta::Statistics* statistics, tail_.StripeStatistics(group, field.column));
    uint64_t bytes = (statistics->values() * std::max(field.type.FixedWidth(), 4)) + statistics->strings().bytes() +
                     statistics->binaries().bytes();
    for (const Field& child : field.children) {
      TRY_ASSIGN(const uint64_t inside, BytesOf(child, group));
      bytes += inside;
    }
    return bytes;
  }

  Tail& tail_;
  Field field_;
};

Result<TypeKind> KindOf(const meta::Type& stored) {
  const auto* kind = std::ranges::find(kKinds, stored.kind(), &decltype(kKinds)::value_type::first);
  if (stored.has_kind() && kind != kKinds.end()) return kind->second;
  return Fail(Code::kUnsupported, "ORC's type {} is not supported",
              stored.has_kind() ? meta::Type::Kind_Name(stored.kind()) : "of this column");
}

// Where the file gives no valid size, the type has none.
Type PrimitiveType(TypeKind kind, const meta::Type& stored, const Type& wanted) {
  constexpr int kDefaultScale = 18;
  if (kind == TypeKind::kDecimal) {
    Type type = Type::Decimal(static_cast<int>(stored.precision()), static_cast<int>(stored.scale()));
    if (type.Validate()) return type;
    return wanted.kind() == kind ? wanted : Type::Decimal(kMaxDecimalPrecision, kDefaultScale);
  }
  if (kind != TypeKind::kChar && kind != TypeKind::kVarchar) return Type(kind);
  const auto length = static_cast<int>(stored.length());
  const Type type = kind == TypeKind::kChar ? Type::Char(length) : Type::Varchar(length);
  return type.Validate() ? type : Type(TypeKind::kString);
}

// `budget` counts down the types, so that a damaged file whose types refer to one another ends.
Result<Type> TypeAt(const meta::Footer& footer, uint32_t column, int depth, int& budget) {
  if (std::cmp_greater_equal(column, footer.types_size()) || --budget < 0) return Damaged("a column has no type");
  if (depth > kMaxTypeDepth) return Fail(Code::kLimitExceeded, "types nest at most {} deep", kMaxTypeDepth);
  const meta::Type& stored = footer.types(static_cast<int>(column));
  TRY_ASSIGN(const TypeKind kind, KindOf(stored));
  if (Type(kind).IsPrimitive()) return PrimitiveType(kind, stored, {});
  if (stored.kind() == meta::Type::UNIONTYPE) return Fail(Code::kUnsupported, "a union needs a table that declares it");
  const int parts = kind == TypeKind::kStruct ? stored.names_size() : (kind == TypeKind::kMap ? 2 : 1);
  if (stored.children_size() != parts) return Damaged("a type has the wrong number of parts");
  std::vector<Column> fields(parts);
  for (int i = 0; i < parts; ++i) {
    if (kind == TypeKind::kStruct) fields[i].name = depth == 0 ? stored.names(i) : ToLower(stored.names(i));
    TRY_ASSIGN(fields[i].type, TypeAt(footer, stored.children(i), depth + 1, budget));
  }
  if (kind == TypeKind::kStruct) return Type::Struct(std::move(fields));
  return kind == TypeKind::kMap ? Type::Map(fields[0].type, fields[1].type) : Type::Array(fields[0].type);
}

class OrcFile final : public ColumnarFile {
 public:
  OrcFile(const ByteSource& source, std::span<const Column> columns, bool by_position)
      : tail_(source), columns_(columns), by_position_(by_position) {}

  Result<void> Open() {
    TRY(tail_.Read());
    const meta::Footer& footer = tail_.footer();
    // Hive writes an empty bucket without types.
    if (footer.rows() == 0) return {};
    if (footer.types_size() == 0 || footer.types(0).kind() != meta::Type::STRUCT) return Damaged("it has no columns");
    const meta::Type& root = footer.types(0);
    if (std::ranges::equal(root.names(), kAcidColumns)) {
      return Fail(Code::kUnsupported, "the ORC file belongs to a transactional table, which is not supported");
    }
    const bool nameless = std::ranges::all_of(root.names(), [](std::string_view name) {
      return name.starts_with("_col") && name.find_first_not_of("0123456789", 4) == std::string_view::npos;
    });
    TRY_ASSIGN(places_, Places(root, columns_, by_position_ || nameless));
    for (const meta::Stripe& stripe : footer.stripes()) {
      groups_.push_back({.middle = stripe.offset() + ((stripe.index_length() + stripe.data_length()) / 2),
                         .rows = stripe.rows(),
                         .zone_rows = footer.row_index_stride()});
    }
    return {};
  }

  [[nodiscard]] const std::vector<RowGroup>& groups() const override { return groups_; }

  Result<std::unique_ptr<FileColumn>> Bind(size_t column) override {
    if (groups_.empty() || !places_[column]) return nullptr;
    TRY_ASSIGN(Field field, BindChild(tail_.footer().types(0), places_[column], columns_[column].type));
    return std::make_unique<OrcColumn>(tail_, std::move(field));
  }

 private:
  static Result<FieldPlaces> Places(const meta::Type& stored, std::span<const Column> wanted, bool by_position) {
    const bool is_struct = stored.kind() == meta::Type::STRUCT;
    if (!std::cmp_equal(stored.children_size(), is_struct ? stored.names_size() : wanted.size())) {
      return Damaged("a type has the wrong number of parts");
    }
    std::vector<std::string> names(stored.names().begin(), stored.names().end());
    names.resize(stored.children_size());
    return MatchFields(wanted, names, by_position || !is_struct);
  }

  [[nodiscard]] Result<Field> BindChild(const meta::Type& parent, std::optional<size_t> place,
                                        const Type& wanted) const {
    if (!place) return Field{};
    const meta::Footer& footer = tail_.footer();
    Field field{.column = parent.children(static_cast<int>(*place))};
    if (std::cmp_greater_equal(field.column, footer.types_size())) return Damaged("a column has no type");
    const meta::Type& stored = footer.types(static_cast<int>(field.column));
    TRY_ASSIGN(const TypeKind kind, KindOf(stored));
    if ((wanted.IsPrimitive() ? !Type(kind).IsPrimitive() : kind != wanted.kind()) ||
        wanted.IsUnion() != (stored.kind() == meta::Type::UNIONTYPE)) {
      return TypeMismatch(ToLower(meta::Type::Kind_Name(stored.kind())), wanted);
    }
    if (wanted.IsPrimitive()) {
      field.type = PrimitiveType(kind, stored, wanted);
      field.is_instant = stored.kind() == meta::Type::INSTANT;
      field.hybrid_calendar =
          footer.calendar() == meta::Footer::UNKNOWN ? footer.writer() == 0 : footer.calendar() == meta::Footer::HYBRID;
      return field;
    }
    const std::span parts = wanted.IsUnion() ? wanted.alternatives() : std::span(wanted.fields());
    if (wanted.IsUnion() && !std::cmp_equal(stored.children_size(), parts.size())) {
      return TypeMismatch(Format("a union of {} types", stored.children_size()), wanted);
    }
    TRY_ASSIGN(const FieldPlaces places, Places(stored, parts, false));
    std::vector<Type> types;
    for (size_t i = 0; i < places.size(); ++i) {
      TRY_ASSIGN(field.children.emplace_back(), BindChild(stored, places[i], parts[i].type));
      types.push_back(field.children.back().type);
    }
    field.type = wanted.IsUnion() ? Type::Union(types) : wanted.WithChildren(types);
    return field;
  }

  Tail tail_;
  std::span<const Column> columns_;
  bool by_position_;
  FieldPlaces places_;
  std::vector<RowGroup> groups_;
};

}  // namespace
}  // namespace orc

Result<std::vector<Column>> ReadOrcColumns(const ByteSource& source) {
  orc::Tail tail(source);
  TRY(tail.Read());
  int budget = tail.footer().types_size();
  TRY_ASSIGN(const Type root, orc::TypeAt(tail.footer(), 0, 0, budget));
  return root.kind() == TypeKind::kStruct ? root.fields() : std::vector<Column>();
}

Result<std::unique_ptr<SplitReader>> OpenOrcSplit(const pb::OrcFormat& format, ScanSpec spec, ByteSource source,
                                                  const pb::Split& split) {
  const auto open = [&](const ByteSource& bytes,
                        std::span<const Column> columns) -> Result<std::unique_ptr<ColumnarFile>> {
    auto file = std::make_unique<orc::OrcFile>(bytes, columns, format.by_position());
    TRY(file->Open());
    return file;
  };
  return OpenColumnarSplit(open, std::move(spec), std::move(source), split);
}

}  // namespace skep::warehouse

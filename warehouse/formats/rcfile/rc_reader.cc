#include <algorithm>

#include "client/containers/sequence_file.h"
#include "warehouse/formats/container.h"
#include "warehouse/formats/rcfile/lazy_binary.h"
#include "warehouse/formats/rcfile/rc_format.h"
#include "warehouse/formats/row_scan.h"
#include "warehouse/formats/text/field_decoder.h"
#include "warehouse/formats/text/likely_cause.h"
#include "warehouse/formats/text/line_reader.h"
#include "warehouse/formats/text/transcoder.h"

namespace skep::warehouse {
namespace {

using containers::Cursor;
using containers::kMaxBlockBytes;

// Whether the lengths are those of `rows` cells that take `bytes` in all.
bool LengthsAddUp(Cursor lengths, int64_t rows, int64_t bytes) {
  for (int64_t length = -1; !lengths.rest().empty() && rows >= 0 && bytes >= 0;) {
    const int64_t number = lengths.VLong();
    if (number >= 0) length = number;
    const int64_t count = number >= 0 ? 1 : ~number;
    if (length < 0 || length > int64_t{kMaxBlockBytes} || count > rows) return false;
    rows -= count;
    bytes -= count * length;
  }
  return lengths.ok() && rows == 0 && bytes == 0;
}

// One column of a row group.
struct ColumnChunk {
  // Finds the next cells.
  void Advance(uint32_t rows) {
    starts.assign(1, starts.back());
    while (starts.size() <= rows) {
      if (repeats == 0) {
        const int64_t number = lengths.VLong();
        if (number >= 0) length = static_cast<uint32_t>(number);
        repeats = number >= 0 ? 1 : ~number;
        continue;
      }
      --repeats;
      starts.push_back(starts.back() + length);
    }
  }

  bool present = false;
  // With kTextPadding around the cells.
  std::string bytes;
  Cursor lengths{""};
  uint32_t length = 0;
  int64_t repeats = 0;
  std::vector<uint32_t> starts;
};

class RcScan final : public RowScan {
 public:
  using RowScan::RowScan;

  Result<void> Open(const pb::RcFormat& format, const pb::Split& split) {
    if (format.has_text()) {
      TRY_ASSIGN(dialect_, Dialect::Make(format.text(), spec().stored));
      TRY_ASSIGN(transcoder_, Transcoder::For(format.text()));
    }
    needed_ = NeededColumns(spec());
    chunks_.resize(needed_.size());
    // Before Hive 0.10, the header was a SequenceFile's.
    TRY_ASSIGN(containers::FileRange range,
               OpenContainer(source(), split, "RCFILE", {kRcMagic, "SEQ\6\x2Dorg.apache.hadoop.hive.ql.io.RCFile"}));
    input_ = std::make_unique<containers::ContainerInput>(std::move(range), "RCFile");
    TRY_ASSIGN(const std::string_view magic, input_->Take(kRcMagic.size()));
    const bool is_old = magic != kRcMagic;
    for (int name = 0; is_old && name < 2; ++name) TRY(input_->Sized(&Cursor::VLong));
    TRY_ASSIGN(const std::string_view flags, input_->Take(is_old ? 2 : 1));
    TRY_ASSIGN(decoder_, containers::ReadHeaderEnd(*input_, flags[0] != 0));
    return {};
  }

 private:
  Result<std::optional<Rows>> NextPiece() override {
    if (rows_left_ == 0) {
      TRY_ASSIGN(const bool found, containers::SeekRecord(*input_));
      if (!found) return std::nullopt;
      TRY(ReadGroup());
    }
    const auto rows = static_cast<uint32_t>(std::min<int64_t>(rows_left_, MostRowsInBatch()));
    rows_left_ -= rows;
    for (ColumnChunk& chunk : chunks_) {
      if (chunk.present) chunk.Advance(rows);
    }
    return Rows{.end = rows};
  }

  Result<void> ReadBytes(int64_t stored_size, int64_t size, std::string& out) {
    TRY_ASSIGN(const std::string_view stored, input_->Take(stored_size));
    if (decoder_) {
      TRY(decoder_->DecodeAll(stored, std::min<size_t>(size, kMaxBlockBytes), out));
    } else {
      out = stored;
    }
    return std::ssize(out) == size ? Result<void>() : input_->Damaged("a part of a row group has the wrong size");
  }

  Result<void> ReadGroup() {
    group_offset_ = input_->offset();
    TRY(input_->Int32());
    TRY_ASSIGN(const int32_t key_size, input_->Int32());
    TRY_ASSIGN(const int32_t stored_key_size, input_->Int32());
    TRY(ReadBytes(stored_key_size, key_size, key_));
    Cursor key(key_);
    rows_left_ = key.VLong();
    if (rows_left_ < 0 || !std::in_range<int32_t>(rows_left_) || key.rest().empty())
      return input_->Damaged("a row group's key is wrong");
    for (ColumnChunk& chunk : chunks_) chunk.present = false;
    for (size_t column = 0; !key.rest().empty(); ++column) {
      const int64_t stored_size = key.VLong();
      const int64_t size = key.VLong();
      const Cursor lengths(key.Bytes(key.VLong()));
      if (!key.ok() || !LengthsAddUp(lengths, rows_left_, size))
        return input_->Damaged("the lengths of a column's values do not add up");
      if (column >= needed_.size() || !needed_[column]) {
        TRY(input_->Skip(stored_size));
        continue;
      }
      ColumnChunk& chunk = chunks_[column];
      TRY(ReadBytes(stored_size, size, chunk.bytes));
      chunk.bytes.insert(0, kTextPadding, '\0').append(kTextPadding, '\0');
      chunk = {.present = true, .bytes = std::move(chunk.bytes), .lengths = lengths, .starts = {kTextPadding}};
    }
    return {};
  }

  Result<ArrayPtr> Decode(size_t column, const Selection& rows) override {
    const Column& declared = spec().stored[column];
    const ColumnChunk& chunk = chunks_[column];
    if (!chunk.present) return MakeNulls(declared.type, std::ssize(rows));
    std::vector<Cell> cells;
    cells.reserve(rows.size());
    for (const uint32_t row : rows)
      cells.emplace_back(&chunk.bytes[chunk.starts[row]], chunk.starts[row + 1] - chunk.starts[row]);
    if (dialect_) return DecodeText(*dialect_, column, cells);
    Misfits misfits;
    Result<ArrayPtr> array = DecodeLazyBinary(declared.type, cells, misfits);
    misfits.Describe(NoteBadFields(column, misfits.count(), 0), group_offset_);
    return WithContext(std::move(array), Format("column {}", declared.name));
  }

  Result<ArrayPtr> DecodeText(const Dialect& dialect, size_t column, Cells cells) {
    const char* text = chunks_[column].bytes.data() + kTextPadding;
    std::string decoded(kTextPadding, '\0');
    std::vector<Field> fields;
    fields.reserve(cells.size());
    for (const Cell cell : cells) {
      const size_t begin = transcoder_ ? decoded.size() - kTextPadding : cell.data() - text;
      if (transcoder_) transcoder_->Decode(cell, decoded);
      const size_t end = transcoder_ ? decoded.size() - kTextPadding : begin + cell.size();
      fields.push_back({.begin = static_cast<uint32_t>(begin), .end = static_cast<uint32_t>(end)});
    }
    if (transcoder_) text = decoded.append(kTextPadding, '\0').data() + kTextPadding;
    FieldDecoder decoder(dialect, text, dialect.escape.has_value());
    Result<ArrayPtr> array = decoder.Decode(spec().stored[column].type, fields, 1);
    if (pb::BadFields* first = NoteBadFields(column, decoder.failures().count, 0)) {
      const std::string_view field = decoder.TextOf(decoder.failures().field);
      const bool is_binary = !IsUtf8(field) || std::ranges::any_of(field, [](char c) { return c >= 0 && c < '\t'; });
      first->set_offset(group_offset_);
      first->set_text(Printable(field));
      first->set_likely_cause(
          is_binary ? "the file seems to need LazyBinaryColumnarSerDe"
                    : LikelyCause({field, decoder.failures().type, spec().stored[column], field, false}, ""));
    }
    return array;
  }

  // Absent for the binary serde.
  std::optional<Dialect> dialect_;
  std::optional<Transcoder> transcoder_;
  std::vector<bool> needed_;
  std::unique_ptr<containers::ContainerInput> input_;
  std::unique_ptr<codecs::Decoder> decoder_;
  uint64_t group_offset_ = 0;
  std::string key_;
  int64_t rows_left_ = 0;
  std::vector<ColumnChunk> chunks_;
};

}  // namespace

Result<std::unique_ptr<SplitReader>> OpenRcSplit(const pb::RcFormat& format, ScanSpec spec, ByteSource source,
                                                 const pb::Split& split) {
  return OpenRowScan<RcScan>(std::move(spec), std::move(source), format, split);
}

}  // namespace skep::warehouse

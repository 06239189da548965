#include "warehouse/formats/xml/xml_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "warehouse/formats/compression.h"
#include "warehouse/formats/row_scan.h"
#include "warehouse/formats/text/dialect.h"
#include "warehouse/formats/text/signatures.h"
#include "warehouse/formats/xml/record_finder.h"
#include "warehouse/types/arrays.h"

namespace skep::warehouse {
namespace {

constexpr size_t kXmlPieceBytes = 256 << 10;
// A split is read from this far before its start, to learn whether it starts inside a record or a comment.
constexpr uint64_t kLookBehind = 1 << 20;

class XmlReader final : public RowScan {
 public:
  using RowScan::RowScan;

  Result<void> Open(const pb::XmlFormat& format, const pb::Split& split) {
    if (spec().stored.size() != 1 || !spec().stored.front().type.IsString()) {
      return Fail(Code::kInvalidArgument, "an XML record is one STRING");
    }
    if (format.element().empty() &&
        (format.begin().empty() || format.end().empty() || format.begin() == format.end())) {
      return Fail(Code::kInvalidArgument, "XML records need an element, or two different marks");
    }
    finder_.emplace(format);
    first_ = split.offset();
    limit_ = first_ + split.length();
    if (IsCompressedName(source().path)) limit_ = std::exchange(first_, 0) == 0 ? UINT64_MAX : 0;
    offset_ = first_ - std::min(first_, kLookBehind);
    TRY_ASSIGN(stream_, OpenContent(source(), offset_));
    TRY(ReadMore());
    if (const auto other = offset_ == 0 ? RecognizeOtherFormat(text_) : std::nullopt) {
      return Fail(Code::kCorrupt, "expected XML, but this is {}", *other);
    }
    return {};
  }

 private:
  using Kind = XmlRecordFinder::Found::Kind;

  Result<std::optional<Rows>> NextPiece() override {
    records_.clear();
    if (finished_) return std::nullopt;
    if (std::exchange(started_, true)) TRY(ReadMore());
    while (true) {
      const XmlRecordFinder::Found found = finder_->Next(text_, position_);
      const uint64_t start = offset_ + found.begin;
      finished_ = start >= limit_ || (at_end_ && found.kind == Kind::kNothing);
      if (finished_) break;
      if (found.kind == Kind::kNothing || found.kind == Kind::kUnfinished) {
        if (at_end_) {
          return Fail(Code::kCorrupt, "the record or comment at byte {} is never closed; the file may be truncated",
                      start);
        }
        position_ = found.begin;
        break;
      }
      const std::string_view whole = std::string_view(text_).substr(found.begin, found.end - found.begin);
      TRY(CheckNextSplitSkips(whole, start));
      if (found.kind == Kind::kRecord && start >= first_) records_.push_back(whole);
      position_ = found.end;
    }
    return Rows{.first = 0, .end = static_cast<uint32_t>(records_.size())};
  }

  // The next split cannot see the start of something this long, and would take a record inside it for its own.
  [[nodiscard]] Result<void> CheckNextSplitSkips(std::string_view whole, uint64_t start) const {
    const uint64_t before_limit = limit_ - start;
    if (before_limit <= kLookBehind || before_limit >= whole.size()) return {};
    const XmlRecordFinder::Found inner = finder_->Next(whole, before_limit);
    if (inner.kind == Kind::kNothing) return {};
    if (inner.kind == Kind::kSkipped && !whole.substr(inner.begin).contains(finder_->opening())) return {};
    return Fail(Code::kLimitExceeded,
                "the record or comment at byte {} holds other records and is longer than {} MiB, so the file cannot be "
                "split; compress it with gzip, which is read whole",
                start, kLookBehind >> 20);
  }

  Result<void> ReadMore() {
    text_.erase(0, position_);
    offset_ += std::exchange(position_, 0);
    const size_t kept = text_.size();
    if (kept > kMaxLineBytes) {
      return Fail(Code::kLimitExceeded, "the record or comment at byte {} is not closed within the limit of {} MiB",
                  offset_, kMaxLineBytes >> 20U);
    }
    // Doubling keeps a long record's cost linear.
    const size_t wanted = std::max(kXmlPieceBytes, std::min(kept, kMaxLineBytes + 1 - kept));
    text_.resize(kept + wanted);
    TRY_ASSIGN(const size_t read, stream_(std::span(text_).subspan(kept)));
    text_.resize(kept + read);
    at_end_ = read < wanted;
    return {};
  }

  Result<ArrayPtr> Decode(size_t column, const Selection& rows) override {
    size_t bytes = 0;
    for (const uint32_t row : rows) bytes += records_[row].size();
    StringWriter values(std::ssize(rows), bytes);
    for (const uint32_t row : rows) values.Append(records_[row]);
    return values.Finish(spec().stored[column].type);
  }

  std::optional<XmlRecordFinder> finder_;
  ByteStream stream_;
  // The split has the records that start in [first_, limit_).
  uint64_t first_ = 0;
  uint64_t limit_ = 0;
  std::string text_;
  uint64_t offset_ = 0;  // Of text_ in the content.
  size_t position_ = 0;  // In text_, and outside any record.
  std::vector<std::string_view> records_;
  bool started_ = false;
  bool at_end_ = false;
  bool finished_ = false;
};

}  // namespace

Result<std::unique_ptr<SplitReader>> OpenXmlSplit(const pb::XmlFormat& format, ScanSpec spec, ByteSource source,
                                                  const pb::Split& split) {
  return OpenRowScan<XmlReader>(std::move(spec), std::move(source), format, split);
}

}  // namespace skep::warehouse

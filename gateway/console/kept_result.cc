#include "gateway/console/kept_result.h"

#include "warehouse/types/print.h"

namespace skep::gateway::console {

KeptResult::KeptResult(std::vector<warehouse::Column> columns, Fd file)
    : columns_(std::move(columns)),
      codec_(columns_ | std::views::transform(&warehouse::Column::type) | std::ranges::to<mrexec::Types>()),
      file_(std::move(file)) {}

int64_t KeptResult::rows() const {
  const std::scoped_lock lock(mutex_);
  return pieces_.empty() ? 0 : pieces_.back().end_row;
}

Result<void> KeptResult::Add(const warehouse::Batch& batch) {
  if (file_bytes_ >= kMaxBytes) {
    return Fail(Code::kLimitExceeded,
                "The console keeps {} GiB of a result, and this one is larger. Use `skep sql` or INSERT OVERWRITE "
                "DIRECTORY for all of it.",
                kMaxBytes >> 30);
  }
  TRY_ASSIGN(const std::string bytes, codec_.Encode(batch));
  TRY(WithContext(WriteAllAt(file_.get(), bytes, file_bytes_), "keeping the result"));
  const Piece piece{rows() + batch.rows, file_bytes_, bytes.size()};
  file_bytes_ += bytes.size();
  const std::scoped_lock lock(mutex_);
  pieces_.push_back(piece);
  return {};
}

Result<void> KeptResult::Read(int64_t first, int64_t count, const RowVisitor& visit) const {
  const int64_t end = first + std::min(count, rows() - first);
  for (int64_t row = first; row < end;) {
    std::unique_lock lock(mutex_);
    const Piece piece = *std::ranges::upper_bound(pieces_, row, {}, &Piece::end_row);
    lock.unlock();
    std::string bytes(piece.size, '\0');
    TRY(ReadFullAt(file_.get(), bytes, piece.offset));
    TRY_ASSIGN(const warehouse::Batch batch, codec_.Decode(std::move(bytes)));
    const std::vector<warehouse::ValueView> values = warehouse::ViewsOf(columns_, batch);
    for (; row < std::min(end, piece.end_row); ++row) TRY(visit(values, row - (piece.end_row - batch.rows)));
  }
  return {};
}

}  // namespace skep::gateway::console

#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "common/fd.h"
#include "common/result.h"
#include "mrexec/rows/batch_codec.h"
#include "warehouse/types/value_view.h"

namespace skep::gateway::console {

// A result's rows in a file without a name, so that any page can be shown and the whole downloaded. One thread adds
// rows while any others read.
class KeptResult {
 public:
  static constexpr uint64_t kMaxBytes = uint64_t{1} << 30;
  using RowVisitor = std::function<Result<void>(std::span<const warehouse::ValueView> values, int64_t row)>;

  KeptResult(std::vector<warehouse::Column> columns, Fd file);

  const std::vector<warehouse::Column>& columns() const { return columns_; }
  int64_t rows() const;

  // kLimitExceeded once it holds kMaxBytes.
  Result<void> Add(const warehouse::Batch& batch);
  // Visits those of the `count` rows from `first` on that it holds.
  Result<void> Read(int64_t first, int64_t count, const RowVisitor& visit) const;

 private:
  struct Piece {
    int64_t end_row = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  const std::vector<warehouse::Column> columns_;
  const mrexec::BatchCodec codec_;
  const Fd file_;
  uint64_t file_bytes_ = 0;  // The adder's alone.
  mutable std::mutex mutex_;
  std::vector<Piece> pieces_;  // Guarded by mutex_.
};

}  // namespace skep::gateway::console

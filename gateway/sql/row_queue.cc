#include "gateway/sql/row_queue.h"

#include <fcntl.h>

#include "common/files.h"

namespace skep::gateway {

Result<void> RowQueue::Push(std::string encoded_batch) {
  Entry entry{.offset = file_bytes_, .size = encoded_batch.size()};
  if (full()) {
    if (file_bytes_ > kMaxFileBytes) {
      return Fail(Code::kLimitExceeded, "over {} GiB of this result were unfetched when the next statement started",
                  kMaxFileBytes >> 30);
    }
    if (!file_) {
      TRY_ASSIGN(file_, OpenFile(folder_, O_RDWR | O_TMPFILE));
    }
    TRY(WithContext(WriteAllAt(file_.get(), encoded_batch, file_bytes_), "setting unfetched rows aside"));
    file_bytes_ += entry.size;
  } else {
    entry.bytes = std::move(encoded_batch);
  }
  unread_bytes_ += entry.size;
  total_bytes_ += entry.size;
  entries_.push_back(std::move(entry));
  return {};
}

Result<warehouse::Batch> RowQueue::Load(const Entry& entry) const {
  if (!entry.bytes.empty()) return codec_.Decode(entry.bytes);
  std::string bytes(entry.size, '\0');
  TRY(ReadFullAt(file_.get(), bytes, entry.offset));
  return codec_.Decode(std::move(bytes));
}

Result<std::vector<warehouse::Batch>> RowQueue::Pop(int64_t max_rows) {
  std::vector<warehouse::Batch> page;
  for (uint64_t bytes = 0; max_rows > 0 && bytes < kMemoryBytes && !empty();) {
    const Entry& entry = entries_[next_];
    if (!rest_) {
      TRY_ASSIGN(rest_, Load(entry));
    }
    page.push_back(mrexec::Slice(*rest_, 0, max_rows));
    if (rest_->rows > max_rows) {
      rest_ = mrexec::Slice(*rest_, max_rows, rest_->rows);
      break;
    }
    max_rows -= rest_->rows;
    rest_.reset();
    bytes += entry.size;
    unread_bytes_ -= entry.size;
    ++next_;
  }
  if (total_bytes_ > kMemoryBytes && next_ > 0) {
    entries_.erase(entries_.begin(), entries_.begin() + std::exchange(next_, 0));
    forgot_some_ = true;
  }
  return page;
}

bool RowQueue::Rewind() {
  if (forgot_some_) return false;
  next_ = 0;
  rest_.reset();
  unread_bytes_ = total_bytes_;
  return true;
}

}  // namespace skep::gateway

#include "mrexec/operators/task_counters.h"

namespace skep::mrexec {

size_t TaskCounters::Count(std::string_view group, std::string_view name, int64_t amount) {
  const std::scoped_lock lock(mutex_);
  named_.Add(group, name, amount);
  return named_.size();
}

void TaskCounters::SetStatus(std::string_view status) {
  const std::scoped_lock lock(mutex_);
  status_ = status;
}

void TaskCounters::AddTo(pb::TaskCounts& counts) const {
  counts.set_rows(counts.rows() + rows);
  counts.set_read_bytes(counts.read_bytes() + read_bytes);
  counts.set_local_bytes(counts.local_bytes() + local_bytes);
  counts.set_spilled_bytes(counts.spilled_bytes() + spilled_bytes);
  counts.set_reordered(counts.reordered() || reordered);
  const std::scoped_lock lock(mutex_);
  named_.AddTo(*counts.mutable_counters());
  if (!status_.empty()) counts.set_status(status_);
}

void TaskCounters::Set(const pb::TaskCounts& counts) {
  rows = counts.rows();
  read_bytes = counts.read_bytes();
  local_bytes = counts.local_bytes();
  spilled_bytes = counts.spilled_bytes();
  reordered = counts.reordered();
  const std::scoped_lock lock(mutex_);
  named_ = {};
  named_.Add(counts.counters());
  status_ = counts.status();
}

}  // namespace skep::mrexec

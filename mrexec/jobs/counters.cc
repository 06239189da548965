#include "mrexec/jobs/counters.h"

namespace skep::mrexec {

void Counters::Add(std::string_view group, std::string_view name, int64_t amount) {
  int64_t& value = values_[{std::string(group), std::string(name)}];
  value = static_cast<int64_t>(static_cast<uint64_t>(value) + static_cast<uint64_t>(amount));
}

void Counters::Add(const Messages& counters) {
  for (const pb::JobCounter& counter : counters) Add(counter.group(), counter.name(), counter.value());
}

void Counters::AddTo(Messages& counters) const {
  if (values_.empty()) return;
  Counters sum = *this;
  sum.Add(counters);
  counters.Clear();
  for (const auto& [key, value] : sum.values_) {
    pb::JobCounter& counter = *counters.Add();
    counter.set_group(key.first);
    counter.set_name(key.second);
    counter.set_value(value);
  }
}

}  // namespace skep::mrexec

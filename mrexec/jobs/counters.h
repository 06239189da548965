#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "common/proto/jobs.pb.h"

namespace skep::mrexec {

// Sums by group and name.
class Counters {
 public:
  using Messages = google::protobuf::RepeatedPtrField<pb::JobCounter>;

  // A sum wraps, as Java's does.
  void Add(std::string_view group, std::string_view name, int64_t amount);
  void Add(const Messages& counters);
  // Leaves `counters` sorted.
  void AddTo(Messages& counters) const;

  [[nodiscard]] size_t size() const { return values_.size(); }

 private:
  std::map<std::pair<std::string, std::string>, int64_t> values_;
};

}  // namespace skep::mrexec

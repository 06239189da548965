#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "mapreduce/protocol/streaming.pb.h"

namespace skep::mapreduce {

// A job's configuration, under Hadoop's present names. Any name may be set, since scripts read their own.
class JobSettings {
 public:
  // Replaces each ${name} that is set. Refuses a setting that would change the result in Hadoop but not here.
  static Result<JobSettings> Of(const pb::StreamingJob& job);

  [[nodiscard]] std::optional<std::string> Find(std::string_view name) const;
  [[nodiscard]] Result<bool> Flag(std::string_view name, bool fallback = false) const;
  [[nodiscard]] Result<int64_t> Number(std::string_view name, int64_t fallback, int64_t least, int64_t most) const;
  // A tab by default.
  [[nodiscard]] Result<std::string> Separator(std::string_view name) const;
  // The one of `choices` that is set, or the first. A Java class is known by the last part of its name.
  [[nodiscard]] Result<std::string_view> Choice(std::string_view name,
                                                std::initializer_list<std::string_view> choices) const;

  // NAME=value for each setting, under its old names too, and then for the job's -cmdenv.
  [[nodiscard]] std::vector<std::string> Environment(const pb::StreamingJob& job) const;

 private:
  void Expand(std::string& value) const;

  std::map<std::string, std::string, std::less<>> values_;
};

// What follows the last dot.
std::string_view SimpleClassName(std::string_view name);

}  // namespace skep::mapreduce

// MapReduce jobs in C++17. A job is a program whose main() calls Run. Started by a user, it submits itself with the
// options of `skep streaming`. Each task then starts it again on a worker, where it maps, combines or reduces on one
// thread. There is no library to link.
//
// Keys and values are any bytes. A view that is passed in lasts until the call returns. To fail the job, throw.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mapreduce/sum_table.h"
#include "mapreduce/task_link.h"

namespace skep::mapreduce {

// Where a task's results go.
class Context {
 public:
  explicit Context(internal::TaskLink& link) : link_(link) {}

  void Emit(std::string_view key, std::string_view value) { link_.Write(key, &value); }
  void Emit(std::string_view key, int64_t value) {
    std::array<char, 20> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    Emit(key, std::string_view(digits.data(), static_cast<size_t>(end - digits.data())));
  }
  // A key without a value, which is written with no tab after it.
  void Emit(std::string_view line) { link_.Write(line, nullptr); }
  // As Emit, but first adds up the amounts of equal keys in memory. A key may still come out more than once.
  void Sum(std::string_view key, int64_t amount) {
    sums_.Add(key, amount);
    if (sums_.full()) EmitSums();
  }

  void Count(std::string_view group, std::string_view name, int64_t amount = 1) {
    counter_name_.assign(group).append(",").append(name);
    counters_[counter_name_] += amount;
    if (std::chrono::steady_clock::now() >= next_report_) ReportCounters();
  }
  // Shown by `skep job -status`. It also tells the worker that a slow task has not hung.
  static void SetStatus(const std::string& status) { std::fprintf(stderr, "reporter:status:%s\n", status.c_str()); }

  // The value of a -D option, or of a setting such as mapreduce.map.input.file.
  static std::string Setting(std::string name, std::string_view fallback = {}) {
    std::replace_if(name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    const char* value = std::getenv(name.c_str());
    return std::string(value == nullptr ? fallback : value);
  }

  // Sends what Sum and Count hold. The end of the task does so too.
  void Flush() {
    EmitSums();
    ReportCounters();
  }

 private:
  void EmitSums() {
    sums_.Drain([this](std::string_view key, int64_t sum) { Emit(key, sum); });
  }

  void ReportCounters() {
    for (const auto& [name, amount] : counters_) {
      std::fprintf(stderr, "reporter:counter:%s,%s\n", name.c_str(), std::to_string(amount).c_str());
    }
    counters_.clear();
    next_report_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  }

  internal::TaskLink& link_;
  internal::SumTable sums_;
  std::map<std::string, int64_t> counters_;
  std::string counter_name_;
  std::chrono::steady_clock::time_point next_report_;
};

// The values of one key, for one pass of a `for` loop. They need not fit in memory, so each lasts until the next.
class Values {
 public:
  struct End {};
  struct Iterator {
    std::string_view operator*() const { return values->link_.value(); }
    void operator++() const { values->Advance(); }
    bool operator!=(End /*end*/) const { return values->more_; }

    Values* values;
  };

  Values(internal::TaskLink& link, std::string_view key) : link_(link), key_(key) {}

  Iterator begin() { return {this}; }
  static End end() { return {}; }

 private:
  void Advance() { more_ = link_.Read() && link_.key() == key_; }

  internal::TaskLink& link_;
  std::string_view key_;
  bool more_ = true;
};

class Step {
 public:
  virtual ~Step() = default;

  // Before a task's first record, and after its last. The files of -files are in the current folder.
  virtual void Start(Context& /*context*/) {}
  virtual void Finish(Context& /*context*/) {}
};

class Mapper : public Step {
 public:
  // `record` is a line without its line break, or an XML record.
  virtual void Map(std::string_view record, Context& context) = 0;
};

class Reducer : public Step {
 public:
  // Called for each key of the task, in order.
  virtual void Reduce(std::string_view key, Values& values, Context& context) = 0;
};

struct Job {
  Mapper* mapper = nullptr;    // Without one, a line's key is the text before its first tab.
  Reducer* reducer = nullptr;  // Without one, the records are written as they are, in the order of their keys.
  Reducer* combiner = nullptr;
  // Options of `skep streaming`, which the command line may override.
  std::vector<std::string> options = {};
};

namespace internal {

inline void MapAll(Mapper& mapper, TaskLink& link, Context& context) {
  while (link.Read()) mapper.Map(link.key(), context);
}

inline void ReduceAll(Reducer& reducer, TaskLink& link, Context& context) {
  std::string key;
  for (link.Read(); !link.ended();) {
    key = link.key();
    Values values(link, key);
    reducer.Reduce(key, values, context);
    for (const Values::Iterator unread = values.begin(); unread != Values::end();) ++unread;
  }
}

inline void Serve(const Job& job, const std::string& role) {
  Reducer* const reducer = role == "combiner" ? job.combiner : job.reducer;
  Step* const step = role == "mapper" ? static_cast<Step*>(job.mapper) : reducer;
  if (step == nullptr) throw std::runtime_error("this program has no " + role);
  TaskLink link;
  Context context(link);
  step->Start(context);
  role == "mapper" ? MapAll(*job.mapper, link, context) : ReduceAll(*reducer, link, context);
  step->Finish(context);
  context.Flush();
  link.Finish();
}

// Becomes `skep streaming`: the one beside this program, or else the one on PATH.
inline void Submit(const Job& job, const std::vector<std::string>& arguments) {
  std::string self(4096, '\0');
  self.resize(static_cast<size_t>(std::max<ssize_t>(::readlink("/proc/self/exe", self.data(), self.size()), 0)));
  const size_t name_at = self.rfind('/') + 1;
  std::vector<std::string> words = {"skep", "streaming", "-file", self};
  const auto add = [&](const char* option, const Step* step) {
    if (step != nullptr) words.insert(words.end(), {option, "cpp:'" + self.substr(name_at) + "'"});
  };
  add("-mapper", job.mapper);
  add("-combiner", job.combiner);
  add("-reducer", job.reducer);
  words.insert(words.end(), job.options.begin(), job.options.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  ::execv((self.substr(0, name_at) + "skep").c_str(), pointers.data());
  ::execvp("skep", pointers.data());
  throw std::system_error(errno, std::generic_category(), "cannot run skep, which must be on PATH");
}

}  // namespace internal

// Returns main()'s exit code.
inline int Run(const Job& job, int argc, char** argv) {
  try {
    const char* role = std::getenv(internal::kRoleVariable);
    role != nullptr ? internal::Serve(job, role) : internal::Submit(job, {argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace skep::mapreduce

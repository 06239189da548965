#include "mapreduce/job_settings.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "common/text.h"

namespace skep::mapreduce {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

constexpr auto kOldNames = std::to_array<NamePair>({
    {"key.value.separator.in.input.line", "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
    {"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
    {"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
    {"mapred.job.name", "mapreduce.job.name"},
    {"mapred.map.tasks", "mapreduce.job.maps"},
    {"mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize"},
    {"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    {"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    {"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
    {"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    {"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
    {"mapred.reduce.tasks", "mapreduce.job.reduces"},
    {"mapred.task.timeout", "mapreduce.task.timeout"},
    {"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    {"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    {"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
    {"total.order.partitioner.path", "mapreduce.totalorderpartitioner.path"},
});

// With what to do instead.
constexpr auto kRefused = std::to_array<NamePair>({
    {"mapred.cache.archives", "use -archives"},
    {"mapred.cache.files", "use -files"},
    {"mapreduce.job.cache.archives", "use -archives"},
    {"mapreduce.job.cache.files", "use -files"},
    {"mapreduce.job.output.group.comparator.class", "a reducer gets its records in order, and can group them itself"},
    {"mapreduce.totalorderpartitioner.path", "TotalOrderPartitioner samples the keys itself"},
    {"textinputformat.record.delimiter", "records are lines, or lie between the marks of StreamXmlRecordReader"},
});

NamePair SplitAssignment(std::string_view text) {
  const size_t equals = std::min(text.find('='), text.size());
  return {text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
}

}  // namespace

std::string_view SimpleClassName(std::string_view name) { return name.substr(name.rfind('.') + 1); }

Result<JobSettings> JobSettings::Of(const pb::StreamingJob& job) {
  JobSettings settings;
  settings.values_["mapreduce.job.reduces"] = "1";
  for (const std::string& assignment : job.settings()) {
    auto [name, value] = SplitAssignment(assignment);
    if (const auto* old = std::ranges::find(kOldNames, name, &NamePair::first); old != kOldNames.end()) {
      name = old->second;
    }
    if (const auto* refused = std::ranges::find(kRefused, name, &NamePair::first); refused != kRefused.end()) {
      return Fail(Code::kUnsupported, "{} is not supported; {}", name, refused->second);
    }
    settings.values_[std::string(name)] = value;
  }
  const JobSettings as_given = settings;
  for (auto& [name, value] : settings.values_) as_given.Expand(value);
  return settings;
}

void JobSettings::Expand(std::string& value) const {
  // Also ends a setting that refers to itself.
  constexpr int kMaxReplacements = 20;
  int replaced = 0;
  for (size_t at = value.find("${"); at != std::string::npos && replaced < kMaxReplacements;
       at = value.find("${", at)) {
    const size_t end = value.find('}', at);
    if (end == std::string::npos) return;
    if (const std::optional<std::string> found = Find(std::string_view(value).substr(at + 2, end - at - 2))) {
      value.replace(at, end + 1 - at, *found);
      ++replaced;
    } else {
      at = end;
    }
  }
}

std::optional<std::string> JobSettings::Find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

Result<bool> JobSettings::Flag(std::string_view name, bool fallback) const {
  const std::optional<std::string> text = Find(name);
  if (!text) return fallback;
  const std::string word = ToLower(Trim(*text));
  if (word == "true" || word == "false") return word == "true";
  return Fail(Code::kInvalidArgument, "{} must be true or false, not '{}'", name, *text);
}

Result<int64_t> JobSettings::Number(std::string_view name, int64_t fallback, int64_t least, int64_t most) const {
  const std::optional<std::string> text = Find(name);
  if (!text) return fallback;
  const std::optional<int64_t> number = ParseInt(Trim(*text));
  if (number && *number >= least && *number <= most) return *number;
  return Fail(Code::kInvalidArgument, "{} must be a number from {} to {}, not '{}'", name, least, most, *text);
}

Result<std::string> JobSettings::Separator(std::string_view name) const {
  std::string separator = Find(name).value_or("\t");
  if (separator.empty()) return Fail(Code::kInvalidArgument, "{} is empty", name);
  return separator;
}

Result<std::string_view> JobSettings::Choice(std::string_view name,
                                             std::initializer_list<std::string_view> choices) const {
  const std::optional<std::string> text = Find(name);
  if (!text) return *choices.begin();
  for (const std::string_view choice : choices) {
    if (EqualsIgnoreCase(choice, SimpleClassName(Trim(*text)))) return choice;
  }
  return Fail(Code::kUnsupported, "{} is not supported as {}; use {}", *text, name,
              Join(std::vector<std::string>(choices.begin(), choices.end()), " or "));
}

std::vector<std::string> JobSettings::Environment(const pb::StreamingJob& job) const {
  std::map<std::string, std::string_view> variables;
  const auto add = [&](std::string name, std::string_view value) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    variables[name] = value;
  };
  for (const auto& [name, value] : values_) add(name, value);
  for (const auto& [old_name, name] : kOldNames) {
    if (const auto set = values_.find(name); set != values_.end()) add(std::string(old_name), set->second);
  }
  for (const std::string& assignment : job.environment()) {
    const auto [name, value] = SplitAssignment(assignment);
    variables[std::string(name)] = value;
  }
  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.push_back(Format("{}={}", name, value));
  return environment;
}

}  // namespace skep::mapreduce

#include "shell/jobs/streaming_options.h"

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <utility>

#include "common/text.h"

namespace skep {
namespace {

using OptionPair = std::pair<std::string_view, std::string_view>;

constexpr auto kSettingOptions = std::to_array<OptionPair>({
    {"numReduceTasks", "mapreduce.job.reduces"},
    {"partitioner", "mapred.partitioner.class"},
    {"inputformat", "mapred.input.format.class"},
    {"outputformat", "mapred.output.format.class"},
});

// With the reason.
constexpr auto kRefusedOptions = std::to_array<OptionPair>({
    {"libjars", "Skep runs no Java"},
    {"jt", "jobs run on the cluster's workers"},
    {"background", "a job ends with its command, so start that with nohup and &"},
    {"mapdebug", "a failing script's stderr is printed"},
    {"reducedebug", "a failing script's stderr is printed"},
});

// A comma in braces belongs to a glob.
void AddInputs(std::string_view paths, pb::StreamingJob& job) {
  int depth = 0;
  std::string* path = job.add_inputs();
  for (const char c : paths) {
    if (c == '{' || c == '}') depth += c == '{' ? 1 : -1;
    if (c == ',' && depth == 0) {
      path = job.add_inputs();
    } else {
      *path += c;
    }
  }
}

void AddReader(std::string_view specification, pb::StreamingJob& job) {
  const std::vector<std::string_view> parts = Split(specification, ',');
  job.add_settings(Format("stream.recordreader.class={}", parts.front()));
  for (const std::string_view part : std::span(parts).subspan(1))
    job.add_settings(Format("stream.recordreader.{}", part));
}

Result<void> ReadConfiguration(const std::string& file, std::vector<std::string>& settings) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result read = document.load_file(file.c_str()); !read) {
    return Fail(Code::kInvalidArgument, "-conf {}: {}", file, read.description());
  }
  for (const pugi::xml_node property : document.child("configuration").children("property")) {
    settings.push_back(
        Format("{}={}", Trim(property.child_value("name")), std::string_view(property.child_value("value"))));
  }
  return {};
}

class StreamingParser {
 public:
  Result<StreamingOptions> Parse(std::span<const std::string> arguments) && {
    for (rest_ = arguments; !rest_.empty();) TRY(TakeOption());
    if (options_.help) return std::move(options_);
    if (job().inputs().empty() || job().output().empty()) {
      return Fail(Code::kInvalidArgument, "a job needs -input and -output");
    }
    const auto given = std::exchange(*job().mutable_settings(), {configured_.begin(), configured_.end()});
    job().mutable_settings()->MergeFrom(given);
    return std::move(options_);
  }

 private:
  pb::StreamingJob& job() { return options_.job; }

  Result<void> TakeOption() {
    const std::string& word = TakeWord();
    if (!word.starts_with('-'))
      return Fail(Code::kInvalidArgument, "unexpected '{}'; quote a command that has spaces", word);
    const std::string_view name = std::string_view(word).substr(word.starts_with("--") ? 2 : 1);
    if (const auto* refused = std::ranges::find(kRefusedOptions, name, &OptionPair::first);
        refused != kRefusedOptions.end()) {
      return Fail(Code::kUnsupported, "{} is not supported: {}", word, refused->second);
    }
    if (name == "help" || name == "info" || name == "h") {
      options_.help = true;
    } else if (name == "verbose") {
      options_.verbose = true;
    } else if (name == "lazyOutput") {
      job().add_settings("mapreduce.output.lazy=true");
    } else if (name.size() > 1 && name.starts_with('D')) {
      return Apply("D", std::string(name.substr(1)));
    } else if (rest_.empty()) {
      return Fail(Code::kInvalidArgument, "{} is unknown, or needs a value", word);
    } else {
      TRY(Apply(name, TakeWord()));
      // These take several, as a shell's glob gives.
      while ((name == "input" || name == "file") && !rest_.empty() && !rest_[0].starts_with('-'))
        TRY(Apply(name, TakeWord()));
    }
    return {};
  }

  const std::string& TakeWord() { return std::exchange(rest_, rest_.subspan(1)).front(); }

  Result<void> Apply(std::string_view name, const std::string& value) {
    if (const auto* setting = std::ranges::find(kSettingOptions, name, &OptionPair::first);
        setting != kSettingOptions.end()) {
      job().add_settings(Format("{}={}", setting->second, value));
    } else if (name == "input") {
      AddInputs(value, job());
    } else if (std::string* const field = FieldOf(name)) {
      *field = value;
    } else if (name == "D" || name == "jobconf" || name == "cmdenv") {
      if (!value.contains('=')) return Fail(Code::kInvalidArgument, "-{} takes NAME=VALUE, not '{}'", name, value);
      name == "cmdenv" ? job().add_environment(value) : job().add_settings(value);
    } else if (name == "file" || name == "cacheFile" || name == "cacheArchive") {
      options_.files.push_back({value, name == "cacheArchive"});
    } else if (name == "files" || name == "archives") {
      for (const std::string_view file : Split(value, ','))
        options_.files.push_back({std::string(file), name == "archives"});
    } else if (name == "inputreader") {
      AddReader(value, job());
    } else if (name == "io") {
      for (const std::string_view end : {"map.input", "map.output", "reduce.input", "reduce.output"}) {
        job().add_settings(Format("stream.{}={}", end, value));
      }
    } else if (name == "conf") {
      return ReadConfiguration(value, configured_);
    } else if (name == "fs") {
      options_.file_systems.push_back(value);
    } else {
      return Fail(Code::kInvalidArgument, "unknown option -{}", name);
    }
    return {};
  }

  std::string* FieldOf(std::string_view name) {
    if (name == "output") return job().mutable_output();
    if (name == "mapper") return job().mutable_mapper();
    if (name == "combiner") return job().mutable_combiner();
    return name == "reducer" ? job().mutable_reducer() : nullptr;
  }

  std::span<const std::string> rest_;
  StreamingOptions options_;
  std::vector<std::string> configured_;  // By -conf, which the other options override.
};

}  // namespace

Result<StreamingOptions> ParseStreamingOptions(std::span<const std::string> arguments) {
  return StreamingParser().Parse(arguments);
}

}  // namespace skep

#include "mapreduce/job_input.h"

#include <algorithm>

#include "client/job_files.h"

namespace skep::mapreduce {
namespace {

constexpr int64_t kDefaultSplitBytes = 128 << 20;
constexpr int64_t kMaxMapTasks = 100'000;

Result<std::string> ReadMark(const JobSettings& settings, std::string_view which) {
  std::string mark = settings.Find(Format("stream.recordreader.{}", which)).value_or("");
  if (mark.empty()) return Fail(Code::kInvalidArgument, "StreamXmlRecordReader needs {}=TEXT", which);
  if (const size_t unset = mark.find("${"); unset != std::string::npos) {
    return Fail(Code::kInvalidArgument, "the XML records' {} needs -D {}=VALUE", which,
                mark.substr(unset + 2, mark.find('}', unset) - unset - 2));
  }
  return mark;
}

Result<void> ReadXmlFormat(const JobSettings& settings, pb::XmlFormat& xml) {
  TRY_ASSIGN(const std::string begin, ReadMark(settings, "begin"));
  TRY_ASSIGN(const std::string end, ReadMark(settings, "end"));
  if (end.size() > 3 && end.starts_with("</") && end.ends_with('>')) {
    const std::string name = end.substr(2, end.size() - 3);
    if (begin == "<" + name || begin == "<" + name + ">" || begin == "<" + name + " ") xml.set_element(name);
  }
  xml.set_begin(begin);
  xml.set_end(end);
  TRY_ASSIGN(const bool patterns, settings.Flag("stream.recordreader.slowmatch"));
  if (!patterns || !xml.element().empty()) return {};
  return Fail(Code::kUnsupported,
              "slowmatch, which takes regular expressions, is not supported; begin=<NAME>,end=</NAME> "
              "finds an element whatever its attributes");
}

Result<JobInput::Kind> ReadFormat(const JobSettings& settings, pb::StorageFormat& format) {
  TRY_ASSIGN(const std::string_view name,
             settings.Choice("mapred.input.format.class",
                             {"TextInputFormat", "KeyValueTextInputFormat", "StreamInputFormat"}));
  if (settings.Find("stream.recordreader.class")) {
    TRY(settings.Choice("stream.recordreader.class", {"StreamXmlRecordReader", "StreamXmlRecord"}));
    TRY(ReadXmlFormat(settings, *format.mutable_xml()));
    return JobInput::Kind::kXml;
  }
  format.mutable_text()->set_verbatim(true);
  return name == "TextInputFormat" ? JobInput::Kind::kLines : JobInput::Kind::kKeyedLines;
}

Result<pb::SplitSizes> ReadSplitSizes(const JobSettings& settings, uint64_t input_bytes) {
  TRY_ASSIGN(const int64_t least, settings.Number("mapreduce.input.fileinputformat.split.minsize", 0, 0, INT64_MAX));
  TRY_ASSIGN(const int64_t most,
             settings.Number("mapreduce.input.fileinputformat.split.maxsize", kDefaultSplitBytes, 1, INT64_MAX));
  TRY_ASSIGN(const int64_t tasks, settings.Number("mapreduce.job.maps", 1, 0, INT32_MAX));
  pb::SplitSizes sizes;
  sizes.set_least(std::max<uint64_t>(least, input_bytes / kMaxMapTasks));
  sizes.set_most(std::min<uint64_t>(most, 1 + (input_bytes / std::max<int64_t>(tasks, 1))));
  return sizes;
}

}  // namespace

Result<JobInput> PlanInput(const pb::StreamingJob& job, const JobSettings& settings, FileSystem& fs, const Pin& pin) {
  JobInput input;
  pb::PlanColumn& record = *input.scan.add_table_columns();
  record.set_name("record");
  record.set_type("string");
  input.scan.add_columns(0);
  input.scan.add_outputs(0);
  pb::ScanPartition& all = *input.scan.add_partitions();
  TRY_ASSIGN(input.kind, ReadFormat(settings, *all.mutable_format()));

  constexpr std::string_view kRecursive = "mapreduce.input.fileinputformat.input.dir.recursive";
  TRY_ASSIGN(const bool recursive, settings.Flag(kRecursive));
  uint64_t bytes = 0;
  for (const std::string& pattern : job.inputs()) {
    Result<std::vector<pb::LocatedFile>> files = LocateInput(fs, pin, pattern, recursive);
    if (HasCode(files, Code::kIsADirectory)) files.error().message += Format("; -D {}=true reads it too", kRecursive);
    TRY(files.transform([](const auto&) {}));
    for (pb::LocatedFile& file : *files) {
      bytes += file.length();
      *all.add_files() = std::move(file);
    }
  }
  TRY_ASSIGN(*input.scan.mutable_task_per_split(), ReadSplitSizes(settings, bytes));
  return input;
}

}  // namespace skep::mapreduce

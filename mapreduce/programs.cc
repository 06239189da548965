#include "mapreduce/programs.h"

#include <algorithm>

#include "common/text.h"
#include "hiveql/protocol/words.h"

namespace skep::mapreduce {
namespace {

constexpr std::string_view kNativePrefix = "cpp:";
constexpr int64_t kDefaultTimeoutMs = 600'000;

bool IsIdentity(std::string_view command) {
  return command.empty() || command.ends_with("IdentityMapper") || command.ends_with("IdentityReducer");
}

bool IsAggregate(std::string_view command) { return EqualsIgnoreCase(command, "aggregate"); }

Result<pb::ProgramOperator> CommonToAll(const pb::StreamingJob& job, const JobSettings& settings, std::string_view id) {
  pb::ProgramOperator program;
  for (const pb::StreamingJob::File& file : job.files()) {
    pb::ShippedFile& shipped = *program.add_files();
    shipped.set_path(file.path());
    shipped.set_name(file.name());
    shipped.set_unpack(file.is_archive());
  }
  for (std::string& variable : settings.Environment(job)) program.add_environment(std::move(variable));
  TRY_ASSIGN(const int64_t timeout, settings.Number("mapreduce.task.timeout", kDefaultTimeoutMs, 0, INT64_MAX));
  TRY_ASSIGN(const bool exit_code_counts, settings.Flag("stream.non.zero.exit.is.failure", true));
  program.set_timeout_ms(timeout);
  program.set_ignore_exit_code(!exit_code_counts);
  program.set_reporter_prefix(settings.Find("stream.stderr.reporter.prefix").value_or("reporter:"));
  program.set_job(id);
  return program;
}

Result<void> SetCommand(std::string_view command, pb::ProgramOperator& program) {
  if (IsIdentity(command)) return {};
  if (IsAggregate(command) && program.role() != pb::ProgramOperator::MAP) {
    program.set_built_in(true);
    command = "cpp:host-aggregate";
  }
  if (command.starts_with(kNativePrefix)) {
    command.remove_prefix(kNativePrefix.size());
    program.set_native(true);
    program.set_ignore_exit_code(false);
    program.set_reporter_prefix("reporter:");
  }
  TRY_ASSIGN(const std::vector<std::string> words, WithContext(hiveql::SplitWords(command), command));
  if (words.empty()) return Fail(Code::kInvalidArgument, "a command is empty");
  if ((words[0].starts_with("org.") || words[0].starts_with("com.")) &&
      !std::ranges::contains(program.files(), words[0], [](const pb::ShippedFile& file) { return file.name(); })) {
    return Fail(Code::kUnsupported, "{} is a Java class; use a script, or a C++ program", words[0]);
  }
  program.mutable_command()->Add(words.begin(), words.end());
  return {};
}

// `phase` is "map" or "reduce".
Result<pb::ProgramOperator> PlanPhase(pb::ProgramOperator program, pb::ProgramOperator::Role role,
                                      std::string_view phase, std::string_view command, const JobSettings& settings) {
  program.set_role(role);
  TRY(SetCommand(command, program));
  TRY(settings.Choice(Format("stream.{}.input", phase), {"text", "keyonlytext"}));
  TRY_ASSIGN(const std::string_view output,
             settings.Choice(Format("stream.{}.output", phase), {"text", "keyonlytext"}));
  TRY_ASSIGN(const int64_t fields, settings.Number(Format("stream.num.{}.output.key.fields", phase), 1, 1, INT32_MAX));
  TRY_ASSIGN(*program.mutable_input_separator(), settings.Separator(Format("stream.{}.input.field.separator", phase)));
  TRY_ASSIGN(*program.mutable_output()->mutable_separator(),
             settings.Separator(Format("stream.{}.output.field.separator", phase)));
  program.mutable_output()->set_key_fields(output == "text" ? fields : 0);
  program.set_input_line_end("\n");
  return program;
}

// Hadoop gives a script the key too, unless that is a line's offset. An XML record is a key with an empty value.
Result<void> AddMapper(pb::ProgramOperator mapper, const JobSettings& settings, JobInput::Kind input, Programs& all) {
  const bool keyed = input != JobInput::Kind::kLines;
  TRY_ASSIGN(const bool ignores_key, settings.Flag("stream.map.input.ignoreKey", !keyed));
  if (ignores_key == keyed) {
    return Fail(Code::kUnsupported, "stream.map.input.ignoreKey={} is not supported with this input", ignores_key);
  }
  if (input == JobInput::Kind::kXml) mapper.set_input_line_end(mapper.input_separator() + '\n');
  if (input == JobInput::Kind::kKeyedLines && !mapper.native()) {
    pb::ProgramOperator cut;
    cut.set_role(pb::ProgramOperator::CUT);
    cut.mutable_output()->set_key_fields(1);
    TRY_ASSIGN(*cut.mutable_output()->mutable_separator(),
               settings.Separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator"));
    if (mapper.command().empty()) {
      *mapper.mutable_output() = cut.output();
    } else {
      all.map.push_back(std::move(cut));
    }
  }
  all.map.push_back(std::move(mapper));
  return {};
}

}  // namespace

Result<Programs> PlanPrograms(const pb::StreamingJob& job, const JobSettings& settings, JobInput::Kind input,
                              std::string_view job_id) {
  TRY_ASSIGN(const pb::ProgramOperator common, CommonToAll(job, settings, job_id));
  Programs programs;
  TRY_ASSIGN(const auto mapper, PlanPhase(common, pb::ProgramOperator::MAP, "map", job.mapper(), settings));
  TRY(AddMapper(mapper, settings, input, programs));
  if (!IsIdentity(job.reducer()) && job.reducer() != "NONE") {
    TRY_ASSIGN(programs.reduce, PlanPhase(common, pb::ProgramOperator::REDUCE, "reduce", job.reducer(), settings));
  }
  const std::string& combiner = job.combiner().empty() && IsAggregate(job.reducer()) ? job.reducer() : job.combiner();
  if (IsIdentity(combiner)) return programs;
  // It reads what a reducer would, and its lines are of the same form.
  TRY_ASSIGN(auto combine, PlanPhase(common, pb::ProgramOperator::COMBINE, "reduce", combiner, settings));
  const bool alike = mapper.output().separator() == combine.input_separator() || mapper.output().key_fields() == 0;
  combine.mutable_output()->set_separator(combine.input_separator());
  combine.mutable_output()->set_key_fields(alike ? mapper.output().key_fields() : 1);
  programs.combine = std::move(combine);
  return programs;
}

}  // namespace skep::mapreduce

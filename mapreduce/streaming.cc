#include "mapreduce/streaming.h"

#include "client/file_system.h"
#include "client/job_files.h"
#include "client/jobs.h"
#include "client/location.h"
#include "common/fault.h"
#include "hiveql/statements/staging.h"
#include "mapreduce/job_plan.h"
#include "mrexec/code/workspace.h"
#include "warehouse/formats/storage_format.h"

namespace skep::mapreduce {
namespace {

// Without -D and -cmdenv, which may hold secrets.
std::string DescribeJob(const pb::StreamingJob& job, const JobSettings& settings) {
  std::string text =
      settings.Find("mapreduce.job.name").transform([](const auto& name) { return name + ": "; }).value_or("");
  for (const auto& [option, command] : {std::pair("-mapper", job.mapper()), std::pair("-combiner", job.combiner()),
                                        std::pair("-reducer", job.reducer())}) {
    if (!command.empty()) text += Format("{} {} ", option, command);
  }
  for (const std::string& input : job.inputs()) text += Format("-input {} ", input);
  return text + "-output " + job.output();
}

void ReportEnd(const pb::JobReport& job, const Path& output, hiveql::Client& client) {
  client.Notice(Format("Job {} completed successfully", job.id()));
  if (!job.status().empty()) client.Notice(Format("Status: {}", job.status()));
  client.Notice(FormatCounters(job));
  client.Notice(Format("Output directory: {}", output));
}

class StreamingLanguage final : public hiveql::Language {
  Result<void> Run(const hiveql::LanguageRequest& request, hiveql::LanguageContext& context) override {
    pb::StreamingJob job;
    if (!job.ParseFromString(request.text)) return Fail(Code::kInvalidArgument, "the job is malformed");
    TRY_ASSIGN(const mrexec::CodeScope* scope, mrexec::CodeScope::Current());
    TRY(scope->workspace->CheckUser());
    if (job.reducer() == "NONE") job.add_settings("mapreduce.job.reduces=0");
    TRY_ASSIGN(const JobSettings settings, JobSettings::Of(job));
    TRY_ASSIGN(const pb::StorageFormat format, OutputFormatOf(settings));
    TRY_ASSIGN(const bool lazy, settings.Flag("mapreduce.output.lazy"));

    FileSystem& fs = context.statement.fs;
    hiveql::Client& client = context.statement.client;
    TRY_ASSIGN(const Path folder, ResolveClusterPath(fs, job.output()));
    TRY_ASSIGN(OutputFolder output, OutputFolder::Begin(fs, folder));
    TRY_ASSIGN(const Pin pin, fs.CreatePin());
    TRY_ASSIGN(JobInput input, PlanInput(job, settings, fs, pin));

    context.job.SetText(DescribeJob(job, settings));
    const std::string& id = context.job.Announce();
    TRY_ASSIGN(const Programs programs, PlanPrograms(job, settings, input.kind, id));
    TRY_ASSIGN(const pb::Plan plan, PlanStages(std::move(input.scan), programs, settings, format, output.staging()));
    client.Notice(Format("Running job: {}", id));
    TRY(client.Flush());
    TRY_ASSIGN(const pb::QuerySummary summary,
               hiveql::RunPlan(plan, [](const warehouse::Batch&) { return Result<void>(); }, context.statement));

    for (const pb::WrittenFile& file : summary.files()) {
      if (file.rows() > 0 || !lazy) {
        output.Add(Format("part-{:05}{}", file.number(), warehouse::FileSuffix(format)), file.path());
      }
    }
    TRY(FaultPoint("mapreduce.staged"));
    TRY(output.Commit());
    if (input.kind == JobInput::Kind::kXml && summary.stages(0).counts().counters().empty()) {
      client.Notice(Format("Warning: the input has no record that starts with {}",
                           settings.Find("stream.recordreader.begin").value_or("")));
    }
    ReportEnd(context.job.Report(), folder, client);
    return {};
  }
};

}  // namespace

std::unique_ptr<hiveql::Language> MakeStreamingLanguage() { return std::make_unique<StreamingLanguage>(); }

}  // namespace skep::mapreduce

#include "client/file_system.h"
#include "client/location.h"
#include "common/fd.h"
#include "shell/jobs/commands.h"
#include "shell/jobs/shipping.h"
#include "shell/sql/remote_session.h"

namespace skep {
namespace {

constexpr std::string_view kStreamingUsage = R"(Usage: skep streaming -input PATH -output FOLDER [OPTIONS]

Runs a MapReduce job, as Hadoop Streaming does. The mapper and the reducer read lines on stdin and print lines,
whose key ends at the first tab. The output folder must not exist, and appears only once the job has succeeded.

  -input PATH           a file, a folder or a glob on the cluster; may be repeated
  -output FOLDER        gets part-00000 and so on, and _SUCCESS
  -mapper COMMAND       cpp:PROGRAM is a program built on skep/mapreduce.h
  -combiner COMMAND
  -reducer COMMAND      or aggregate, or NONE
  -numReduceTasks N     1 by default; with 0 the mappers' lines are written unsorted
  -files PATH[#NAME],…  puts local or hdfs: files and folders in each task's folder; -file takes one
  -archives PATH[#NAME],…
                        unpacks tar and zip files there
  -cmdenv NAME=VALUE    for the commands' environment
  -D NAME=VALUE         a setting, such as stream.num.map.output.key.fields=2
  -conf FILE            settings in Hadoop's XML
  -partitioner NAME     KeyFieldBasedPartitioner, or TotalOrderPartitioner
  -inputformat NAME     TextInputFormat, or KeyValueTextInputFormat
  -inputreader StreamXmlRecordReader,begin=TEXT,end=TEXT
                        the records are between these marks
  -io keyonlytext       each line is a key, and no tab is added to it
  -lazyOutput           leaves out empty part files
  -verbose              prints the settings

Example:
  skep streaming -files map.py -input books -output counts -mapper map.py -reducer 'uniq -c'
)";

// Hadoop's, for a job that could not be launched.
constexpr int kNotLaunchedExitCode = 5;

Result<void> RunStreaming(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  TRY_ASSIGN(StreamingOptions options, ParseStreamingOptions(arguments));
  if (options.help) return WriteAll(environment.output, kStreamingUsage);
  if (options.verbose) {
    for (const std::string& setting : options.job.settings()) TRY(WriteAll(environment.output, setting + '\n'));
  }
  TRY_ASSIGN(const std::unique_ptr<RemoteSession> session, RemoteSession::Open(environment, {}));
  for (const std::string& url : options.file_systems) {
    TRY_ASSIGN(const Location location, Location::Parse(url == "local" ? "file:///" : url));
    TRY(CheckOnCluster(session->fs(), location));
  }
  TRY_ASSIGN(const Scratch uploads, session->fs().CreateScratch());
  TRY(ShipFiles(options.files, session->fs(), uploads.path(), options.job));
  pb::StatementRequest request;
  request.set_language("streaming");
  request.set_text(options.job.SerializeAsString());
  return session->RunJob(request);
}

}  // namespace

int RunStreamingCommand(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  const Result<void> outcome = RunStreaming(arguments, environment);
  if (outcome) return 0;
  const std::string_view help = arguments.empty() ? kStreamingUsage : "";
  (void)WriteAll(environment.errors, Format("skep streaming: {}\n{}", outcome.error().message, help));
  return HasCode(outcome, Code::kAlreadyExists) || HasCode(outcome, Code::kNotFound) ? kNotLaunchedExitCode : 1;
}

}  // namespace skep

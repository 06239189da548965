#include <filesystem>

#include "common/fd.h"
#include "shell/jobs/commands.h"

namespace skep {
namespace {

constexpr std::string_view kJarUsage = R"(Usage: skep jar JAR [ARGUMENTS]

As `hadoop jar`, for the streaming jar, which need not exist: the arguments are those of `skep streaming`.
For any other jar it says how to run it with Hadoop's own client.

Example:
  skep jar hadoop-streaming.jar -input books -output lines -mapper cat -reducer 'wc -l'
)";

constexpr std::string_view kOtherJarAdvice =
    R"(skep jar: cannot run {0}, because Skep has no JVM. Hadoop's own client can run it here, on Skep's files at hdfs://:

  skep cluster client-config ~/skep-conf
  HADOOP_CONF_DIR=~/skep-conf $HADOOP_HOME/bin/hadoop jar {0} ...

To run on the workers instead, use `skep streaming` with scripts, or the C++ API of skep/mapreduce.h.
)";

}  // namespace

int RunJarCommand(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  if (arguments.empty() || arguments[0].starts_with('-')) {
    const bool asked = !arguments.empty() && (arguments[0].ends_with("-help") || arguments[0] == "-h");
    (void)WriteAll(asked ? environment.output : environment.errors, kJarUsage);
    return asked ? 0 : 1;
  }
  // Also hadoop-0.20.2-streaming.jar and hadoop-*streaming*.jar.
  const auto is_streaming = [](const std::string& jar) {
    const std::string name = std::filesystem::path(jar).filename();
    return name.starts_with("hadoop") && name.contains("streaming") && name.ends_with(".jar");
  };
  if (is_streaming(arguments[0])) return RunStreamingCommand(arguments.subspan(1), environment);
  (void)WriteAll(environment.errors, Format(kOtherJarAdvice, arguments[0]));
  return 1;
}

}  // namespace skep

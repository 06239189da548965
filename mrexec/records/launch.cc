#include "mrexec/records/launch.h"

#include <fcntl.h>

#include <array>

#include "common/files.h"
#include "common/text.h"
#include "include/skep/mapreduce/wire.h"

namespace skep::mrexec {
namespace {

std::string_view RoleOf(const pb::ProgramOperator& program) {
  if (program.role() == pb::ProgramOperator::COMBINE) return "combiner";
  return program.role() == pb::ProgramOperator::REDUCE ? "reducer" : "mapper";
}

void AddTaskEnvironment(const pb::ProgramOperator& program, const pb::TaskSpec& work, std::vector<std::string>& all) {
  const auto set = [&](std::string_view name, std::string_view old_name, const auto& value) {
    all.push_back(Format("{}={}", name, value));
    all.push_back(Format("{}={}", old_name, value));
  };
  const bool is_map = program.role() != pb::ProgramOperator::REDUCE;
  const std::string_view job = program.job();
  const std::string task = Format("{}_{}_{:06}", job.substr(job.find('_') + 1), is_map ? 'm' : 'r', work.task());
  set("mapreduce_job_id", "mapred_job_id", job);
  set("mapreduce_task_id", "mapred_tip_id", "task_" + task);
  set("mapreduce_task_attempt_id", "mapred_task_id", Format("attempt_{}_{}", task, work.attempt()));
  set("mapreduce_task_ismap", "mapred_task_is_map", is_map);
  set("mapreduce_task_partition", "mapred_task_partition", work.task());
  if (!work.files().empty() && !work.files(0).splits().empty()) {
    const pb::FileScan& input = work.files(0);
    set("mapreduce_map_input_file", "map_input_file", Format("hdfs://{}", input.file().path()));
    set("mapreduce_map_input_start", "map_input_start", input.splits(0).offset());
    set("mapreduce_map_input_length", "map_input_length", input.splits(0).length());
  }
  if (program.native()) all.push_back(Format("{}={}", skep::mapreduce::internal::kRoleVariable, RoleOf(program)));
}

// As in Hadoop, a shipped file comes before one on PATH, and runs in sh if it does not say how else.
Result<void> UseShippedProgram(SpawnOptions& spawn) {
  std::string& program = spawn.arguments.front();
  std::error_code ignored;
  if (program.starts_with('/') || !std::filesystem::is_regular_file(spawn.folder / program, ignored)) return {};
  TRY_ASSIGN(const Fd file, OpenFile(spawn.folder / program, O_RDONLY));
  std::array<char, 256> bytes{};
  TRY_ASSIGN(const size_t count, ReadFull(file.get(), bytes));
  const std::string_view head(bytes.data(), count);
  const std::string_view first_line = head.substr(0, head.find('\n'));
  const bool compiled = head.starts_with("\177ELF");
  if (!compiled && (first_line.ends_with('\r') || head.starts_with("\xEF\xBB\xBF"))) {
    return Fail(Code::kFailedPrecondition, "{} cannot run, because it was saved with {}; `dos2unix` converts it",
                program, first_line.ends_with('\r') ? "Windows line ends (CRLF)" : "a byte order mark");
  }
  program.insert(0, "./");
  if (!compiled && !head.starts_with("#!")) spawn.arguments.insert(spawn.arguments.begin(), "/bin/sh");
  return {};
}

}  // namespace

Result<SpawnOptions> CommandOf(const pb::ProgramOperator& program, const std::filesystem::path& folder,
                               const pb::TaskSpec& work) {
  SpawnOptions spawn{.arguments = {program.command().begin(), program.command().end()}, .folder = folder};
  AddTaskEnvironment(program, work, spawn.environment);
  spawn.environment.append_range(program.environment());
  if (program.built_in()) {
    spawn.arguments.insert(spawn.arguments.begin(), ProgramFolder() / "skep");
  } else {
    TRY(UseShippedProgram(spawn));
  }
  return spawn;
}

std::string NameOf(const pb::ProgramOperator& program, const pb::TaskSpec& work) {
  constexpr size_t kShownBytes = 80;
  std::string command = Join(std::vector(program.command().begin(), program.command().end()), " ");
  if (command.size() > kShownBytes) command = command.substr(0, kShownBytes) + "...";
  return Format("the {} '{}'{}{}", RoleOf(program), command, work.files().empty() ? "" : " on ",
                work.files().empty() ? "" : work.files(0).file().path());
}

}  // namespace skep::mrexec

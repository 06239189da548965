#include "tests/jobs/job_fixture.h"

#include "client/streams/file_reader.h"
#include "client/streams/file_writer.h"

namespace skep::test {

void JobTest::Start(std::string_view worker_settings) {
  const std::string config = Format("[worker]\nslots = 2\nmin_task_size = \"16k\"\n{}\n", worker_settings);
  ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 2, .config = config}));
  ASSERT_OK_ASSIGN(fs_, FileSystem::Connect(cluster_->config()));
}

void JobTest::Put(const std::string& path, std::string_view content) {
  ASSERT_OK_ASSIGN(FileWriter file, FileWriter::Create(*fs_, Path::Parse(path).value(), {.overwrite = true}));
  ASSERT_OK(file.Write(content));
  ASSERT_OK(file.Close());
}

CommandResult JobTest::Submit(const Words& options, const std::string& program) {
  ++jobs_;
  Words words = program.empty() ? Words{SkepProgram(), "streaming"} : Words{SkepProgram().parent_path() / program};
  words.append_range(Words{"-input", "/in", "-output", output_folder()});
  words.append_range(options);
  return RunCommand(words, {.environment = cluster_->Environment(), .folder = cluster_->scratch().path()});
}

Parts JobTest::Output() {
  Parts parts;
  const Path folder = Path::Parse(output_folder()).value();
  for (const pb::FileStatus& entry : fs_->List(folder).value_or({})) {
    std::string& content = parts[std::string(entry.name())] = std::string(entry.length(), '\0');
    EXPECT_OK(FileReader::Open(*fs_, folder.Child(entry.name()).value()).value().ReadAt(0, content));
  }
  EXPECT_EQ(parts.erase("_SUCCESS"), 1U);
  return parts;
}

Parts JobTest::PartsOf(const Words& options, const std::string& program) {
  const CommandResult result = Submit(options, program);
  EXPECT_EQ(result.exit_code, 0) << result.err;
  return Output();
}

std::string JobTest::FailureOf(const Words& options, const std::string& program) {
  const CommandResult result = Submit(options, program);
  EXPECT_NE(result.exit_code, 0);
  EXPECT_FALSE(Exists(output_folder()));
  return result.err;
}

bool JobTest::Exists(const std::string& path) { return fs_->Stat(Path::Parse(path).value()).has_value(); }

std::string Joined(const Parts& parts) {
  std::string all;
  for (const auto& [name, content] : parts) all += content;
  return all;
}

}  // namespace skep::test

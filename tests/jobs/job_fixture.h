#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/file_system.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {

using Words = std::vector<std::string>;
using Parts = std::map<std::string, std::string>;

// A cluster of two workers, on which even small inputs make several tasks.
class JobTest : public testing::Test {
 protected:
  void SetUp() override { Start(""); }
  void Start(std::string_view worker_settings);

  void Put(const std::string& path, std::string_view content);
  // Runs a job from /in to a new folder. `program` is `skep streaming` if it is empty.
  CommandResult Submit(const Words& options, const std::string& program = "");
  // The files of the last job's folder, by name, without _SUCCESS, which must be there.
  Parts Output();
  // Of a job that must succeed.
  Parts PartsOf(const Words& options, const std::string& program = "");
  // The stderr of a job that must fail and leave nothing.
  std::string FailureOf(const Words& options, const std::string& program = "");
  [[nodiscard]] std::string output_folder() const { return Format("/out/{}", jobs_); }
  bool Exists(const std::string& path);

  std::unique_ptr<MiniCluster> cluster_;
  std::unique_ptr<FileSystem> fs_;

 private:
  int jobs_ = 0;
};

// The parts, one after the other.
std::string Joined(const Parts& parts);

}  // namespace skep::test

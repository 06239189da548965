#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {

// A cluster with one worker, driven as a user drives it.
class IngestTest : public testing::Test {
 protected:
  void SetUp() override;

  // What the command prints on both streams. It must succeed.
  std::string Run(const std::vector<std::string>& arguments, const CommandOptions& options = {}) const;
  // The error of a command that must fail.
  std::string Refusal(const std::vector<std::string>& arguments) const;
  std::string Sql(std::string_view script) const;

  std::unique_ptr<MiniCluster> cluster_;
};

std::vector<std::string> operator+(std::vector<std::string> words, const std::vector<std::string>& more);

}  // namespace skep::test

#include "tests/ingest/fixture.h"

#include "common/text.h"

namespace skep::test {

void IngestTest::SetUp() { ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 1})); }

std::string IngestTest::Run(const std::vector<std::string>& arguments, const CommandOptions& options) const {
  const CommandResult result = cluster_->Skep(arguments, options);
  EXPECT_EQ(result.exit_code, 0) << Join(arguments, " ") << '\n' << result.err;
  return result.out + result.err;
}

std::string IngestTest::Refusal(const std::vector<std::string>& arguments) const {
  const CommandResult result = cluster_->Skep(arguments);
  EXPECT_EQ(result.exit_code, 1) << Join(arguments, " ") << '\n' << result.out << result.err;
  return result.err;
}

std::string IngestTest::Sql(std::string_view script) const {
  const Result<std::string> rows = cluster_->Sql(script);
  return rows ? *rows : "failed: " + rows.error().message;
}

std::vector<std::string> operator+(std::vector<std::string> words, const std::vector<std::string>& more) {
  words.append_range(more);
  return words;
}

}  // namespace skep::test

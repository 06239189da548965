// Runs the worked example as its page gives it.

#include "common/files.h"
#include "tests/harness/transcript.h"
#include "tests/ingest/database_server.h"
#include "tests/ingest/fixture.h"

namespace skep::test {
namespace {

using Pipeline = IngestTest;

TEST_F(Pipeline, GivesWhatItsPageShows) {
  SKIP_UNLESS(DatabaseServer::HasMariaDb(), "needs mariadbd");
  ASSERT_OK_ASSIGN(const auto server, DatabaseServer::StartMariaDb());
  ASSERT_OK_ASSIGN(const std::string reviews, ReadFile(SourcePath("examples/reviews/reviews.sql")));
  ASSERT_EQ(server->Sql(reviews + "DO 0"), "");
  Run({"fs", "-put", "-", ".password"}, {.input = DatabaseServer::kPassword});

  ExpectPageHolds("docs/pipeline.md", {.environment = cluster_->Environment() + std::vector{"DB=" + server->url()},
                                       .folder = SourcePath("examples/reviews")});
}

}  // namespace
}  // namespace skep::test

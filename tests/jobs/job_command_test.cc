#include <future>

#include "client/jobs.h"
#include "tests/jobs/job_fixture.h"

namespace skep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class JobCommand : public JobTest {
 protected:
  CommandResult Job(Words words, const std::string& user = "") {
    words.insert(words.begin(), "job");
    return cluster_->Skep(words, {.environment = {"HADOOP_USER_NAME=" + user}});
  }

  std::string AwaitJob(const std::function<bool(const pb::JobReport&)>& wanted) {
    const JobClient client(*fs_, cluster_->secret().Issue(fs_->identity()));
    std::string id;
    EXPECT_TRUE(Eventually([&] {
      for (const pb::JobReport& job : client.List().value().jobs) {
        if (wanted(job)) id = job.id();
      }
      return !id.empty();
    }));
    return id;
  }
};

TEST_F(JobCommand, ShowsAndKillsAStreamingJob) {
  Put("/in", "1\n");
  cluster_->scratch().Write("slow", "echo reporter:counter:g,n,7 >&2; echo reporter:status:asleep >&2; sleep 1000");
  auto failure =
      std::async([&] { return FailureOf({"-file", "slow", "-mapper", "slow", "-cmdenv", "PASSWORD=secret"}); });
  const std::string id = AwaitJob([](const pb::JobReport& job) { return job.status() == "asleep"; });
  EXPECT_THAT(Job({"-list"}).out, AllOf(HasSubstr(id), HasSubstr("streaming  RUNNING")));
  EXPECT_THAT(Job({"-status", id}).out, AllOf(HasSubstr("Stage 1: scan > map > sort: 0/1 tasks"), HasSubstr("n=7"),
                                              testing::Not(HasSubstr("secret"))));
  EXPECT_EQ(Job({"-counter", id, "g", "n"}).out, "7\n");

  EXPECT_THAT(Job({"-list", "all"}, "ada").out, HasSubstr("Total jobs:0"));
  EXPECT_THAT(Job({"-kill", id}, "ada").err, HasSubstr("could not find job"));
  EXPECT_EQ(Job({"-kill", id}).out, Format("Killed job {}\n", id));
  EXPECT_THAT(failure.get(), HasSubstr("was killed by " + fs_->user()));
  EXPECT_THAT(Job({"-status", id}).out, HasSubstr("Job state: KILLED"));
  EXPECT_THAT(Job({"-list"}).out, HasSubstr("Total jobs:0"));
  EXPECT_THAT(Job({"-kill", id}).err, HasSubstr("has already ended"));
}

TEST_F(JobCommand, CoversSql) {
  ASSERT_OK(cluster_->Sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); SHOW TABLES"));
  EXPECT_FALSE(cluster_->Sql("SELECT assert_true(a = 2) FROM t"));
  EXPECT_THAT(Job({"-list", "all"}).out, AllOf(HasSubstr("Total jobs:2"), HasSubstr("INSERT INTO t VALUES (1)")));
  const std::string failed = AwaitJob([](const pb::JobReport& job) { return job.state() == pb::JobReport::FAILED; });
  EXPECT_THAT(Job({"-status", failed}).out, HasSubstr("Reason for failure: "));

  auto query =
      std::async([&] { return cluster_->Sql("INSERT INTO t SELECT TRANSFORM (a) USING 'sleep 1000' AS a FROM t"); });
  EXPECT_EQ(Job({"-kill", AwaitJob([](const pb::JobReport& job) { return job.end_ms() == 0; })}).exit_code, 0);
  EXPECT_THAT(query.get().error_or(Error()).message, HasSubstr("was killed"));
  EXPECT_EQ(cluster_->Sql("SELECT count(*) FROM t"), "1\n");
}

}  // namespace
}  // namespace skep::test

// The journal in etcd: its limits, its trimming, and namenodes that join, lag or disagree.

#include <sys/stat.h>

#include <csignal>

#include "common/files.h"
#include "common/process.h"
#include "namenode/etcd/local_member.h"
#include "tests/ha/fixture.h"

namespace skep::test {
namespace {

using testing::HasSubstr;

constexpr size_t kMiB = 1 << 20;

class Journal : public HaTest {
 protected:
  // One transaction of that many records, each of a mebibyte.
  Result<void> PutRecords(std::string_view prefix, size_t count) {
    pb::Transaction transaction;
    for (size_t i = 0; i < count; ++i) AddPut(transaction, Format("{}/{:03}", prefix, i), Noise(kMiB, i), 0);
    TRY(fs().Commit(transaction));
    return {};
  }

  void ExpectRecords(std::string_view prefix, size_t count) {
    ASSERT_OK_ASSIGN(const std::vector<pb::Record> records, fs().ScanRecords(Format("{}/", prefix)));
    ASSERT_EQ(records.size(), count);
    for (size_t i = 0; i < count; ++i) EXPECT_TRUE(records[i].value() == Noise(kMiB, i));
  }

  uint64_t RetainedBytes() {
    const namenode::Board board = ReadBoard();
    return board.head.value().committed() - board.start;
  }

  size_t CountCheckpoints(const std::string& namenode) const {
    const std::string log = cluster_->Log(namenode);
    return std::ranges::distance(std::views::split(log, std::string_view("installed a checkpoint"))) - 1;
  }

  CommandResult StartCluster() const { return cluster_->Skep({"cluster", "start", "--namenodes", "2"}); }
};

TEST_F(Journal, AHugeTransactionCommitsWholeOrNotAtAll) {
  Start({.datanodes = 0});
  // Its first chunk is the namenode's own. It dies with half of the transaction in etcd.
  ASSERT_OK(cluster_->Restart("namenode", "namenode.journal_chunk=crash@9"));
  ASSERT_TRUE(Eventually([&] { return HaAdmin({"-transitionToActive", "nn1"}).exit_code == 0; }));
  pb::Transaction lost;
  for (size_t i = 0; i < 8; ++i) AddPut(lost, Format("lost/{}", i), Noise(kMiB, i));
  EXPECT_ERROR(ChannelTo("namenode")->Call(nn::kCommit, lost), Code::kUnavailable, "lost the connection");
  ExpectRecords("lost", 0);

  ASSERT_OK(cluster_->StartAll());
  ASSERT_OK(PutRecords("kept", 12));
  HandOver();
  ExpectRecords("kept", 12);
  ExpectRecords("lost", 0);
}

TEST_F(Journal, IsTrimmedBehindTheStandbyAndPastOneThatIsDown) {
  Start({.datanodes = 0, .config = "[namenode]\njournal_limit = \"4m\"\n"});
  const std::string standby = Standby();
  const size_t checkpoints = CountCheckpoints(standby);
  ASSERT_OK(PutRecords("a", 1));
  EXPECT_TRUE(Eventually([&] { return RetainedBytes() < kMiB; }));

  ASSERT_OK(cluster_->Kill(standby));
  ASSERT_OK(PutRecords("b", 2));
  ASSERT_OK(cluster_->StartAll());
  EXPECT_EQ(CountCheckpoints(standby), checkpoints) << "the journal was kept for it";

  ASSERT_OK(cluster_->Kill(standby));
  for (int round = 0; round < 6; ++round) {
    ASSERT_OK(PutRecords(Format("c{}", round), 2));
    EXPECT_LT(RetainedBytes(), 4 * kMiB + 4096);
  }
  EXPECT_ERROR(PutRecords("over", 5), Code::kLimitExceeded, "journal_limit");
  // A fetch that is cut short leaves the old database, and is begun again.
  (void)cluster_->Restart(standby, "namenode.checkpoint_file=crash@2");
  ASSERT_TRUE(Eventually([&] { return !cluster_->IsRunning(standby); }));
  ASSERT_OK(cluster_->StartAll());
  EXPECT_EQ(CountCheckpoints(standby), checkpoints + 1);
  EXPECT_EQ(HandOver(), standby);
  ExpectRecords("b", 2);
  ExpectRecords("c5", 2);
  ExpectRecords("over", 0);
}

TEST_F(Journal, RecoversWhenEtcdIsFull) {
  Start({.datanodes = 0});
  ASSERT_OK(cluster_->Kill(Standby()));
  ASSERT_OK(cluster_->Kill("etcd"));
  ASSERT_OK_ASSIGN(const std::filesystem::path usual, etcd::ConfigureLocalMember(cluster_->config()));
  const std::filesystem::path folder = usual.parent_path();
  ASSERT_OK(ReplaceFile(folder / "small.yaml", ReadFile(usual).value() + "quota-backend-bytes: 6000000\n"));
  ASSERT_OK_ASSIGN(
      const pid_t small,
      Spawn({.arguments = {"setpriv", "--pdeathsig=KILL", etcd::FindProgram().value(), "--config-file", "small.yaml"},
             .descriptors = {0, 1, 2},
             .folder = folder}));
  int rounds = 0;
  for (; rounds < 100 && !HasFailure() && !cluster_->Log(Active()).contains("quota"); ++rounds) {
    EXPECT_OK(PutRecords(Format("r{}", rounds), 1));
  }
  EXPECT_LT(rounds, 100);
  for (int round = 0; round < rounds; ++round) ExpectRecords(Format("r{}", round), 1);
  ::kill(small, SIGKILL);
  EXPECT_OK(WaitForExit(small));
}

TEST_F(Journal, OneNamenodeBecomesTwoWithItsFilesAndTables) {
  ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start({.workers = 1}));
  Connect();
  ASSERT_OK(WriteFile(fs(), "/file", "content"));
  ASSERT_OK(cluster_->Sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (7)"));
  EXPECT_THAT(StartCluster().out, HasSubstr("2 namenodes, 1 datanode"));
  struct stat etcd{};
  ASSERT_EQ(::stat(cluster_->DataDir("etcd").c_str(), &etcd), 0);
  EXPECT_EQ(etcd.st_mode & 0777, 0700U);

  // Nothing of the first namenode is needed any more, and an empty one does not format.
  ASSERT_OK(cluster_->Kill("namenode"));
  std::filesystem::remove_all(cluster_->DataDir("namenode"));
  EXPECT_EQ(ReadStored(fs(), "/file"), "content");
  EXPECT_EQ(StartCluster().exit_code, 0);
  EXPECT_EQ(HandOver(), "namenode");
  EXPECT_EQ(cluster_->Sql("SELECT * FROM t"), "7\n");
  EXPECT_THAT(cluster_->Skep({"cluster", "start", "--namenodes", "1"}).err, HasSubstr("has 2 namenodes"));
}

TEST_F(Journal, ALostEtcdWaitsForTheOperator) {
  Start({.datanodes = 0});
  const std::string last = Active(), behind = Standby();
  ASSERT_OK(cluster_->Kill(behind));
  ASSERT_OK(fs().Mkdir(At("/late")));
  ASSERT_OK(cluster_->Stop());
  std::filesystem::remove_all(cluster_->DataDir("etcd"));
  EXPECT_ERROR(cluster_->Restart("namenode"), Code::kFailedPrecondition, "follows a journal in etcd");
  EXPECT_ERROR(cluster_->StartAll(), Code::kFailedPrecondition, "etcd has lost the journal");
  EXPECT_THAT(HaAdmin({"-transitionToActive", last}).err, HasSubstr("--forceactive"));

  EXPECT_EQ(HaAdmin({"-transitionToActive", "--forceactive", last}).exit_code, 0);
  EXPECT_EQ(HandOver(), behind);
  EXPECT_OK(fs().Stat(At("/late")));
}

TEST_F(Journal, ABackupNeverMixesWithTheJournal) {
  Start({.datanodes = 0});
  ASSERT_OK(fs().Mkdir(At("/saved")));
  const std::filesystem::path backup = cluster_->scratch().path() / "backup";
  ASSERT_EQ(cluster_->Skep({"dfsadmin", "-backup", backup}).exit_code, 0);
  ASSERT_OK(fs().Mkdir(At("/later")));
  ASSERT_OK(cluster_->Stop());
  std::filesystem::remove_all(cluster_->DataDir("namenode"));
  std::filesystem::rename(backup, cluster_->DataDir("namenode"));
  EXPECT_ERROR(cluster_->StartAll(), Code::kFailedPrecondition, "the journal in etcd did not start from");

  ASSERT_OK(cluster_->Stop());
  for (const char* server : {"etcd", "namenode-2"}) std::filesystem::remove_all(cluster_->DataDir(server));
  ASSERT_OK(cluster_->StartAll());
  HandOver();
  EXPECT_OK(fs().Stat(At("/saved")));
  EXPECT_ERROR(fs().Stat(At("/later")), Code::kNotFound, "");
}

TEST(EtcdClient, RefusesAPlainConnection) {
  EXPECT_ERROR(etcd::Client::Open(std::vector<std::string>{"http://127.0.0.1:1"}, {}), Code::kInvalidArgument,
               "must be https://");
}

}  // namespace
}  // namespace skep::test

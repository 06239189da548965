// One cluster reads another through its gateway, as it would read an HDFS.
#include <fstream>

#include "client/file_system.h"
#include "client/streams/file_writer.h"
#include "common/socket.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {
namespace {

using testing::HasSubstr;

std::string Lines(int count) {
  std::string text;
  for (int n = 0; n < count; ++n) text += std::to_string(n) + '\n';
  return text;
}

std::string Run(const MiniCluster& cluster, std::vector<std::string> words, std::string input = {}) {
  const CommandResult result = cluster.Skep(std::move(words), {.input = std::move(input)});
  return result.exit_code == 0 ? result.out : "failed: " + result.err;
}

class OtherCluster : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_ASSIGN(old_, MiniCluster::Start({.datanodes = 2, .gateway = true}));
    ASSERT_OK_ASSIGN(new_, MiniCluster::Start({.config = "[cluster]\naliases = [\"nameservice1\"]\n"}));
    url_ = "hdfs://" + old_->GatewayAddress("hdfs");
    ASSERT_EQ(Old({"-mkdir", "-p", "/data/empty"}), "");
    ASSERT_EQ(Old({"-D", "dfs.blocksize=512k", "-put", "-", "/data/big"}, big_), "");
    ASSERT_EQ(Old({"-put", "-", "/data/small"}, "one\n"), "");
  }

  std::string Old(std::vector<std::string> words, std::string input = {}) const {
    words.insert(words.begin(), "fs");
    return test::Run(*old_, std::move(words), std::move(input));
  }
  std::string New(std::vector<std::string> words) const {
    words.insert(words.begin(), "fs");
    return test::Run(*new_, std::move(words));
  }
  std::string Distcp(std::vector<std::string> words) const {
    words.insert(words.begin(), "distcp");
    return test::Run(*new_, std::move(words));
  }

  // Flips a byte of each of the datanode's replicas that has files of its own.
  void Damage(std::string_view datanode, int offset) const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(old_->DataDir(datanode))) {
      if (entry.path().extension() == ".data") std::fstream(entry.path()).seekp(offset).put('!');
    }
  }

  const std::string big_ = Lines(200'000);
  std::unique_ptr<MiniCluster> old_;
  std::unique_ptr<MiniCluster> new_;
  std::string url_;
};

TEST_F(OtherCluster, ShowsWhatTheClusterItselfShows) {
  for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
           {"-ls", "-R"}, {"-du"}, {"-count", "-q"}, {"-cat"}, {"-tail"}, {"-head"}, {"-checksum"}}) {
    const bool of_file = words[0] != "-ls" && words[0] != "-du" && words[0] != "-count";
    words.push_back(url_ + (of_file ? "/data/big" : "/d*a"));
    const std::string expected = Old(words);
    EXPECT_FALSE(expected.starts_with("failed")) << expected;
    EXPECT_TRUE(New(words) == expected) << words[0];
  }
  EXPECT_THAT(New({"-cat", url_ + "/nothing"}), HasSubstr("No such file"));
  EXPECT_EQ(New({"-ls", "-d", "-C", "hdfs://nameservice1/tmp"}), "hdfs://nameservice1/tmp\n");
}

TEST_F(OtherCluster, ListsAFolderOfSeveralPages) {
  ASSERT_OK_ASSIGN(const auto files, FileSystem::Connect(old_->config()));
  pb::Transaction transaction;
  std::string expected;
  for (int n = 1000; n < 3100; ++n) {
    transaction.add_ops()->mutable_create()->set_path(Format("/data/empty/{}", n));
    expected += Format("{}/data/empty/{}\n", url_, n);
  }
  ASSERT_OK(files->Commit(transaction));
  EXPECT_TRUE(New({"-ls", "-C", url_ + "/data/empty"}) == expected);
}

TEST_F(OtherCluster, IsOnlyRead) {
  for (const char* command : {"-rm", "-touch"}) {
    EXPECT_THAT(New({command, url_ + "/data/small"}), HasSubstr("another cluster, which Skep only reads"));
  }
  EXPECT_THAT(New({"-setrep", "1", url_ + "/data/small"}), HasSubstr("Is on another cluster"));
  EXPECT_EQ(Old({"-cat", "/data/small"}), "one\n");
}

TEST_F(OtherCluster, IsCopiedWithItsAttributes) {
  ASSERT_EQ(Old({"-setfacl", "-m", "user:ada:r-x,default:group:ops:rwx", "/data"}), "");
  ASSERT_EQ(Old({"-setfacl", "-m", "default:user:ada:r--", "/data/empty"}), "");
  ASSERT_EQ(Old({"-setfattr", "-n", "user.origin", "-v", "erp", "/data/big"}), "");
  ASSERT_EQ(Old({"-chown", "ada:ops", "/data/small"}), "");
  ASSERT_EQ(New({"-cp", "-ptopax", url_ + "/data", "/"}), "");
  EXPECT_TRUE(New({"-cat", "/data/big"}) == big_);
  for (const auto& words : std::vector<std::vector<std::string>>{
           {"-getfacl", "-R", "/data"}, {"-getfattr", "-R", "-d", "/data"}, {"-stat", "%n %u %g %a %Y", "/data/*"}}) {
    EXPECT_EQ(New(words), Old(words));
  }
}

TEST_F(OtherCluster, DamageIsReadAroundOrElseFailsTheCopy) {
  ASSERT_EQ(test::Run(*old_, {"dfsadmin", "-safemode", "enter"}), "Safe mode is ON\n");
  Damage("datanode-1", 100'000);
  EXPECT_TRUE(New({"-cat", url_ + "/data/big"}) == big_);
  Damage("datanode-2", 100'000);
  EXPECT_THAT(New({"-cp", url_ + "/data/big", "/tmp"}), HasSubstr("checksum error at byte"));
  EXPECT_EQ(New({"-ls", "/tmp"}), "");
}

TEST_F(OtherCluster, ADeadDatanodeIsPassedOver) {
  ASSERT_OK(old_->Kill("datanode-1"));
  EXPECT_TRUE(New({"-cat", url_ + "/data/big"}) == big_);
}

TEST_F(OtherCluster, AnOpenFileIsReadAsFarAsItWasFlushed) {
  ASSERT_OK_ASSIGN(const auto files, FileSystem::Connect(old_->config()));
  ASSERT_OK_ASSIGN(FileWriter log, FileWriter::Create(*files, *Path::Parse("/log")));
  for (const char* line : {"first\n", "second\n"}) {
    ASSERT_OK(log.Write(line));
    ASSERT_OK(log.Flush());
  }
  EXPECT_EQ(New({"-cat", url_ + "/log"}), "first\nsecond\n");
}

TEST_F(OtherCluster, DistcpCopiesOnlyWhatDiffers) {
  ASSERT_EQ(Distcp({"-update", "-pb", url_ + "/data", "/new/data"}), "");
  EXPECT_EQ(New({"-stat", "%n %o", "/new/data/big"}), "big 524288\n");
  const std::string copied_at = New({"-stat", "%Y", "/new/data/big"});
  ASSERT_EQ(Old({"-put", "-f", "-", "/data/small"}, "two\n"), "");
  ASSERT_EQ(Distcp({url_ + "/data", "/new"}), "");
  ASSERT_EQ(Distcp({"-update", "-skipcrccheck", url_ + "/data", "/new/data"}), "");
  EXPECT_EQ(New({"-cat", "/new/data/small"}), "one\n");
  ASSERT_EQ(Distcp({"-update", url_ + "/data", "/new/data"}), "");
  EXPECT_EQ(New({"-cat", "/new/data/small"}), "two\n");
  EXPECT_EQ(New({"-stat", "%Y", "/new/data/big"}), copied_at);
  ASSERT_EQ(Distcp({"-overwrite", url_ + "/data", "/new/data"}), "");
  EXPECT_NE(New({"-stat", "%Y", "/new/data/big"}), copied_at);
  EXPECT_THAT(Distcp({"-update", url_ + "/data", "/new/data", "/both"}), HasSubstr("Another source has this name"));
  EXPECT_THAT(Distcp({"-delete", url_ + "/data", "/new"}), HasSubstr("Illegal option -delete"));
}

TEST(OwnAddresses, IncludeAGatewayOnAnotherMachine) {
  const std::string namenode = ListenTcp(0).value().address;
  const std::string config =
      Format("[cluster]\nnamenodes = [\"{}\"]\n[namenode]\nport = {}\n", namenode, SplitAddress(namenode)->port);
  ASSERT_OK_ASSIGN(const auto cluster, MiniCluster::Start({.config = config, .gateway = true}));
  const std::string url = "hdfs://" + cluster->GatewayAddress("hdfs");
  // Without its record, only the namenode knows of it.
  const std::filesystem::path record = cluster->config().run_dir() / "gateway-1.server";
  const std::filesystem::path hidden = cluster->scratch().path() / "record";
  std::filesystem::rename(record, hidden);
  EXPECT_TRUE(Eventually([&] { return test::Run(*cluster, {"fs", "-touchz", url + "/tmp/f"}).empty(); }));
  std::filesystem::rename(hidden, record);
}

// The steps of docs/migration.md.
TEST(Migration, MovesAPartitionedTable) {
  ASSERT_OK_ASSIGN(const auto old, MiniCluster::Start({.workers = 1, .gateway = true}));
  ASSERT_OK_ASSIGN(const auto fresh, MiniCluster::Start({.workers = 1}));
  const std::string warehouse = "/user/hive/warehouse";
  const std::string source = "hdfs://" + old->GatewayAddress("hdfs") + warehouse;
  ASSERT_OK(
      old->Sql("CREATE TABLE orders (id INT) PARTITIONED BY (day STRING) STORED AS ORC;"
               "INSERT INTO orders PARTITION (day = 'a:b') VALUES (1);"
               "INSERT INTO orders PARTITION (day = 'c') VALUES (2), (3)"));
  ASSERT_OK_ASSIGN(const std::string ddl, old->Sql("SHOW CREATE TABLE orders"));
  ASSERT_EQ(test::Run(*fresh, {"fs", "-cp", "-p", source + "/*", warehouse}), "");
  ASSERT_OK(fresh->Sql(ddl + "; MSCK REPAIR TABLE orders"));
  EXPECT_EQ(fresh->Sql("SELECT * FROM orders ORDER BY id"), "1\ta:b\n2\tc\n3\tc\n");
  EXPECT_THAT(test::Run(*fresh, {"sql", "-e", Format("CREATE EXTERNAL TABLE t (n INT) LOCATION '{}'", source)}),
              HasSubstr("is another cluster"));
}

TEST_F(OtherCluster, AServerOfAnotherKindIsNamed) {
  ASSERT_OK_ASSIGN(const Listener listener, ListenTcp(0));
  const std::jthread server([&] {
    const Fd socket = Accept(listener.fd.get()).value();
    EXPECT_OK(WriteAll(socket.get(), "HTTP/1.1 400 Bad Request\r\n\r\n"));
    std::ignore = ReadToEnd(socket.get());
  });
  EXPECT_THAT(New({"-cat", "hdfs://" + listener.address + "/f"}),
              HasSubstr(listener.address + " gave no answer in Hadoop RPC"));
}

}  // namespace
}  // namespace skep::test

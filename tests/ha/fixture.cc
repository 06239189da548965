#include "tests/ha/fixture.h"

#include <random>

#include "client/streams/file_reader.h"
#include "client/streams/file_writer.h"
#include "common/run_record.h"
#include "common/text.h"
#include "namenode/etcd/local_member.h"
#include "shell/cluster/namenode_status.h"

namespace skep::test {

Path At(std::string_view path) { return Path::Parse(path).value(); }

std::string Noise(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> words((size / sizeof(uint64_t)) + 1);
  std::ranges::generate(words, std::ref(random));
  return {reinterpret_cast<const char*>(words.data()), size};
}

Result<void> WriteFile(FileSystem& fs, std::string_view path, std::string_view content) {
  TRY_ASSIGN(FileWriter writer, FileWriter::Create(fs, At(path)));
  TRY(writer.Write(content));
  return writer.Close();
}

Result<std::string> ReadStored(FileSystem& fs, std::string_view path) {
  TRY_ASSIGN(const FileReader reader, FileReader::Open(fs, At(path)));
  std::string content(reader.length(), '\0');
  TRY(reader.ReadAt(0, content));
  return content;
}

void AddPut(pb::Transaction& transaction, std::string key, std::string value, std::optional<uint64_t> version) {
  pb::RecordOp& put = *transaction.add_ops()->mutable_record();
  put.set_key(std::move(key));
  put.set_value(std::move(value));
  if (version) put.set_expected_version(*version);
}

void HaTest::Start(ClusterOptions options) {
  options.namenodes = 2;
  ASSERT_OK_ASSIGN(cluster_, MiniCluster::Start(options));
  Connect();
}

void HaTest::Connect() {
  ASSERT_OK_ASSIGN(fs_, FileSystem::Connect(cluster_->config(), cluster_->secret(), Identity::Service()));
}

std::string HaTest::StateOf(const std::string& namenode) const {
  const std::optional<RunningServer> server = FindServer(cluster_->config(), namenode).value();
  if (!server) return "down";
  const Result<pb::HaStatus> status = AskHaStatus(cluster_->config(), server->address);
  return status ? ToLower(pb::HaStatus::State_Name(status->state())) : "down";
}

std::string HaTest::AwaitState(std::string_view state) const {
  std::string found;
  EXPECT_TRUE(Eventually([&] {
    for (const std::string name : {"namenode", "namenode-2"}) {
      if (found.empty() && StateOf(name) == state) found = name;
    }
    return !found.empty();
  })) << "no namenode is "
      << state;
  return found;
}

std::string HaTest::HandOver() const {
  const std::string from = Active();
  std::string to = Standby();
  const CommandResult result = HaAdmin({"-failover", from, to});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  return to;
}

CommandResult HaTest::HaAdmin(std::vector<std::string> words) const {
  words.insert(words.begin(), "haadmin");
  return cluster_->Skep(std::move(words));
}

std::unique_ptr<rpc::Channel> HaTest::ChannelTo(const std::string& namenode) const {
  const std::string address = FindServer(cluster_->config(), namenode).value().value_or(RunningServer()).address;
  return std::make_unique<rpc::Channel>(rpc::FixedResolver(address, cluster_->secret(), Identity::Service()),
                                        rpc::ChannelOptions{.retry_for = {}});
}

const namenode::Ledger& HaTest::ledger() {
  if (ledger_) return *ledger_;
  etcd_ = etcd::Client::Open(etcd::FindLocalMember(cluster_->config()), {}).value();
  return ledger_.emplace(*etcd_, cluster_->secret().cluster_id());
}

namenode::Board HaTest::ReadBoard() {
  Result<namenode::Board> board;
  EXPECT_TRUE(Eventually([&] { return (board = ledger().Read()).has_value(); }));
  return board.value_or(namenode::Board());
}

}  // namespace skep::test

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/file_system.h"
#include "namenode/ha/ledger.h"
#include "tests/harness/expect.h"
#include "tests/harness/mini_cluster.h"

namespace skep::test {

Path At(std::string_view path);
// The same bytes for the same seed. They do not compress.
std::string Noise(size_t size, uint64_t seed);
Result<void> WriteFile(FileSystem& fs, std::string_view path, std::string_view content);
Result<std::string> ReadStored(FileSystem& fs, std::string_view path);
// Only servers may commit records. `version` is the one that the record must have.
void AddPut(pb::Transaction& transaction, std::string key, std::string value, std::optional<uint64_t> version = {});

// A cluster on this machine with two namenodes and etcd, and a server's connection to it.
class HaTest : public testing::Test {
 protected:
  void Start(ClusterOptions options = {});
  void Connect();

  FileSystem& fs() { return *fs_; }
  // Of "namenode" or "namenode-2"; "down" if it does not answer.
  std::string StateOf(const std::string& namenode) const;
  // These wait until there is one.
  std::string Active() const { return AwaitState("active"); }
  std::string Standby() const { return AwaitState("standby"); }
  // Hands over to the standby, and returns its name.
  std::string HandOver() const;
  CommandResult HaAdmin(std::vector<std::string> words) const;
  // A channel to that one namenode, which tries each call once.
  std::unique_ptr<rpc::Channel> ChannelTo(const std::string& namenode) const;

  const namenode::Ledger& ledger();
  namenode::Board ReadBoard();

  std::unique_ptr<MiniCluster> cluster_;

 private:
  std::string AwaitState(std::string_view state) const;

  std::unique_ptr<FileSystem> fs_;
  std::unique_ptr<etcd::Client> etcd_;
  std::optional<namenode::Ledger> ledger_;
};

}  // namespace skep::test

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/hdfs/hdfs_file.h"
#include "client/store.h"
#include "common/hadoop/rpc_client.h"
#include "common/proto/namespace.pb.h"

namespace skep::hdfs {

// Another cluster, read as Hadoop's client reads it: an HDFS without Kerberos, or a Skep gateway.
// Every change is kUnsupported.
class HdfsStore final : public Store {
 public:
  // `address` is the namenode's host:port.
  HdfsStore(std::string address, std::string user);

  FileSystem* cluster() override { return nullptr; }
  std::string Uri() override { return "hdfs://" + namenode_.address(); }
  Result<std::string> WorkingFolder() override { return ChildPath("/user", namenode_.user()); }

  Result<Entry> Stat(const std::string& path) override;
  Result<void> ForEachEntry(const std::string& folder, const std::function<Result<void>(Entry)>& visit) override;
  Result<void> CheckAccess(const std::string& path, uint32_t access) override;
  Result<Summary> Summarize(const std::string& path) override;
  Result<Capacity> CapacityAt(const std::string& path) override;
  Result<std::unique_ptr<FileSource>> Open(const std::string& path) override;

  Result<std::vector<pb::AclEntry>> GetAcl(const std::string& path);
  Result<pb::XattrsReply> GetXattrs(const std::string& path);

  using NewSink = Result<std::unique_ptr<FileSink>>;
  NewSink Create(const std::string& /*path*/, const NewFile& /*file*/, bool /*overwrite*/) override {
    return ReadOnly();
  }
  NewSink Append(const std::string& /*path*/) override { return ReadOnly(); }
  Result<void> Truncate(const std::string& /*path*/, uint64_t /*length*/) override { return ReadOnly(); }
  Result<void> MakeFolders(const std::string& /*path*/, std::optional<uint32_t> /*mode*/) override {
    return ReadOnly();
  }
  Result<void> Rename(const std::string& /*from*/, const std::string& /*to*/, bool /*overwrite*/) override {
    return ReadOnly();
  }
  Result<void> Delete(const std::string& /*path*/, bool /*recursive*/) override { return ReadOnly(); }
  Result<void> SetAttributes(const std::string& /*path*/, const Attributes& /*changes*/) override { return ReadOnly(); }

 private:
  std::unexpected<Error> ReadOnly();
  template <typename Reply>
  Result<Reply> Ask(std::string_view method, const std::string& path);

  hadoop::RpcClient namenode_;
  Suspects suspects_;
};

}  // namespace skep::hdfs

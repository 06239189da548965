#include "client/hdfs/hdfs_store.h"

#include "common/hadoop/attributes.h"
#include "common/hadoop/framing.h"
#include "common/path.h"

namespace skep::hdfs {
namespace {

Result<Entry> EntryOf(std::string path, const hadoop::FileStatus& status) {
  TRY_ASSIGN(const int64_t modify_time, WithContext(hadoop::ToNanoseconds(status.modify_time()), path));
  TRY_ASSIGN(const int64_t access_time, WithContext(hadoop::ToNanoseconds(status.access_time()), path));
  const uint32_t bits = status.permission().bits();
  return Entry{.path = std::move(path),
               .is_folder = status.kind() == hadoop::FileStatus::FOLDER,
               .length = status.length(),
               .is_special = status.kind() == hadoop::FileStatus::SYMLINK,
               .has_acl = (bits & hadoop::kAclBit) != 0 || (status.flags() & 1) != 0,
               .mode = bits & hadoop::kModeBits,
               .replication = status.replication(),
               .block_size = status.block_size(),
               .inode = status.inode(),
               .modify_time = modify_time,
               .access_time = access_time,
               .owner = status.owner(),
               .group = status.group()};
}

std::unexpected<Error> Missing(std::string_view path) { return Fail(Code::kNotFound, "File does not exist: {}", path); }

}  // namespace

HdfsStore::HdfsStore(std::string address, std::string user)
    : namenode_(std::move(address), hadoop::kClientProtocol, std::move(user)) {}

std::unexpected<Error> HdfsStore::ReadOnly() {
  return Fail(Code::kUnsupported, "{} is another cluster, which Skep only reads", Uri());
}

template <typename Reply>
Result<Reply> HdfsStore::Ask(std::string_view method, const std::string& path) {
  hadoop::PathRequest request;
  request.set_path(path);
  return namenode_.Call<Reply>(method, request);
}

Result<Entry> HdfsStore::Stat(const std::string& path) {
  TRY_ASSIGN(const auto reply, Ask<hadoop::StatusReply>("getFileInfo", path));
  if (!reply.has_status()) return Missing(path);
  return EntryOf(path, reply.status());
}

Result<void> HdfsStore::ForEachEntry(const std::string& folder, const std::function<Result<void>(Entry)>& visit) {
  hadoop::ListRequest request;
  request.set_path(folder);
  request.set_start_after("");
  request.set_with_locations(false);
  while (true) {
    TRY_ASSIGN(const auto reply, namenode_.Call<hadoop::ListReply>("getListing", request));
    if (!reply.has_page()) return Missing(folder);
    for (const hadoop::FileStatus& status : reply.page().entries()) {
      // A file lists itself.
      if (status.name().empty()) return {};
      // These names become parts of paths here, so none may be ".." or hold a slash, whatever the server says.
      TRY(WithContext(Path::CheckName(status.name()), Uri() + folder));
      TRY_ASSIGN(Entry entry, EntryOf(ChildPath(folder, status.name()), status));
      TRY(visit(std::move(entry)));
    }
    if (reply.page().remaining() == 0) return {};
    if (reply.page().entries().empty() || reply.page().entries().rbegin()->name() == request.start_after()) {
      return Fail(Code::kIoError, "{}{}: the listing makes no progress", Uri(), folder);
    }
    request.set_start_after(reply.page().entries().rbegin()->name());
  }
}

Result<void> HdfsStore::CheckAccess(const std::string& path, uint32_t access) {
  hadoop::PathNumberRequest request;
  request.set_path(path);
  request.set_number(access);
  TRY(namenode_.Call<hadoop::Nothing>("checkAccess", request));
  return {};
}

Result<Summary> HdfsStore::Summarize(const std::string& path) {
  TRY_ASSIGN(const auto reply, Ask<hadoop::SummaryReply>("getContentSummary", path));
  const hadoop::SummaryReply::Summary& summary = reply.summary();
  return Summary{.folders = summary.folders(),
                 .files = summary.files(),
                 .bytes = summary.bytes(),
                 .space = summary.space(),
                 .name_quota = std::max<int64_t>(summary.name_quota(), 0),
                 .space_quota = std::max<int64_t>(summary.space_quota(), 0)};
}

Result<Capacity> HdfsStore::CapacityAt(const std::string& /*path*/) {
  TRY_ASSIGN(const auto stats, namenode_.Call<hadoop::StatsReply>("getFsStats", hadoop::Nothing()));
  return Capacity{.total = stats.capacity(), .used = stats.used(), .available = stats.remaining()};
}

Result<std::unique_ptr<FileSource>> HdfsStore::Open(const std::string& path) {
  return OpenFile(namenode_, suspects_, path);
}

Result<std::vector<pb::AclEntry>> HdfsStore::GetAcl(const std::string& path) {
  TRY_ASSIGN(const auto reply, Ask<hadoop::AclReply>("getAclStatus", path));
  if (!reply.acl().has_permission()) return Fail(Code::kUnsupported, "reading ACLs needs Hadoop 2.7 or later");
  return hadoop::WholeAclOf(reply.acl());
}

Result<pb::XattrsReply> HdfsStore::GetXattrs(const std::string& path) {
  TRY_ASSIGN(const auto reply, Ask<hadoop::XattrsReply>("getXAttrs", path));
  pb::XattrsReply converted;
  for (const hadoop::Xattr& xattr : reply.xattrs()) {
    TRY_ASSIGN(*converted.add_xattrs(), hadoop::FromHadoop(xattr));
  }
  return converted;
}

}  // namespace skep::hdfs

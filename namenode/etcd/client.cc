#include "namenode/etcd/client.h"

#include <fcntl.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <atomic>
#include <mutex>

#include "common/files.h"
#include "namenode/etcd/txn_builder.h"

namespace skep::etcd {
namespace {

constexpr Client::Timeout kMaintenanceTimeout = std::chrono::seconds(20);

struct Member {
  std::string url;
  std::string target;
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  Fd socket_folder;
  std::shared_ptr<grpc::Channel> channel;  // Null until it is needed.
};

Result<std::shared_ptr<grpc::ChannelCredentials>> LoadCredentials(const TlsFiles& tls) {
  grpc::SslCredentialsOptions options;
  TRY_ASSIGN(options.pem_root_certs, ReadFile(tls.authority));
  TRY_ASSIGN(options.pem_cert_chain, ReadFile(tls.certificate));
  TRY_ASSIGN(options.pem_private_key, ReadFile(tls.key));
  return grpc::SslCredentials(options);
}

Result<Member> ParseMember(const std::string& url, const TlsFiles& tls) {
  constexpr std::string_view kHttps = "https://";
  constexpr std::string_view kUnix = "unix:";
  Member member{.url = url};
  if (url.starts_with(kHttps)) {
    member.target = "dns:///" + url.substr(kHttps.size());
    TRY_ASSIGN(member.credentials, WithContext(LoadCredentials(tls), "the certificate for etcd"));
  } else if (url.starts_with(kUnix)) {
    // A socket's address holds only about a hundred bytes.
    const std::filesystem::path path = url.substr(kUnix.size());
    TRY_ASSIGN(member.socket_folder, OpenFile(path.parent_path(), O_PATH | O_DIRECTORY));
    member.target = Format("unix:/proc/self/fd/{}/{}", member.socket_folder.get(), path.filename().native());
    member.credentials = grpc::InsecureChannelCredentials();
  } else {
    return Fail(Code::kInvalidArgument, "etcd holds the journal, so its address must be https://HOST:PORT, not {}",
                url);
  }
  return member;
}

std::shared_ptr<grpc::Channel> Dial(const Member& member) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // Otherwise a new channel would take over the stalled connection of the one that it replaces.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(member.target, member.credentials, arguments);
}

grpc::Status Exchange(const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
                      const google::protobuf::MessageLite& request, google::protobuf::MessageLite& reply,
                      Client::Timeout timeout) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + timeout);
  // A member that is cut off from the others then refuses at once.
  context.AddMetadata("hasleader", "true");
  const grpc::Slice bytes(request.SerializeAsString());
  grpc::CompletionQueue queue;
  const auto call = grpc::GenericStub(channel).PrepareUnaryCall(&context, method, grpc::ByteBuffer(&bytes, 1), &queue);
  call->StartCall();
  grpc::ByteBuffer received;
  grpc::Status status;
  call->Finish(&received, &status, &status);
  void* tag = nullptr;
  bool delivered = false;
  queue.Next(&tag, &delivered);
  if (!status.ok()) return status;
  grpc::Slice whole;
  if (received.DumpToSingleSlice(&whole).ok() && reply.ParseFromArray(whole.begin(), static_cast<int>(whole.size()))) {
    return status;
  }
  return {grpc::StatusCode::INTERNAL, "its reply is malformed"};
}

Code CodeOf(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return status.error_message().contains("space exceeded") ? Code::kNoSpace : Code::kUnavailable;
    case grpc::StatusCode::NOT_FOUND:
      return Code::kNotFound;
    case grpc::StatusCode::OUT_OF_RANGE:
      return Code::kOutOfRange;
    case grpc::StatusCode::INVALID_ARGUMENT:
      return Code::kInvalidArgument;
    default:
      return Code::kUnavailable;
  }
}

}  // namespace

class Client::Impl {
 public:
  explicit Impl(std::vector<Member> members) : members_(std::move(members)) {}

  size_t size() const { return members_.size(); }

  template <typename Reply>
  Result<Reply> Call(std::string_view method, const google::protobuf::MessageLite& request, Timeout timeout,
                     std::optional<size_t> chosen = {}) {
    const size_t index = chosen.value_or(current_);
    const std::shared_ptr<grpc::Channel> channel = ChannelTo(index);
    Reply reply;
    const grpc::Status status = Exchange(channel, Format("/etcdserverpb.{}", method), request, reply, timeout);
    if (status.ok()) return reply;
    if (CodeOf(status) == Code::kUnavailable) Abandon(index, channel);
    return Fail(CodeOf(status), "etcd at {}: {}", members_[index].url, status.error_message());
  }

 private:
  std::shared_ptr<grpc::Channel> ChannelTo(size_t index) {
    const std::scoped_lock lock(mutex_);
    Member& member = members_[index];
    if (!member.channel) member.channel = Dial(member);
    return member.channel;
  }

  void Abandon(size_t index, const std::shared_ptr<grpc::Channel>& channel) {
    const std::scoped_lock lock(mutex_);
    if (members_[index].channel != channel) return;
    members_[index].channel.reset();
    if (current_ == index) current_ = (index + 1) % size();
  }

  std::mutex mutex_;
  std::vector<Member> members_;  // Their channels are guarded by mutex_.
  std::atomic<size_t> current_ = 0;
};

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::~Client() = default;

Result<std::unique_ptr<Client>> Client::Open(std::span<const std::string> members, const TlsFiles& tls) {
  CHECK(!members.empty());
  std::vector<Member> parsed;
  for (const std::string& url : members) {
    TRY_ASSIGN(parsed.emplace_back(), ParseMember(url, tls));
  }
  return std::unique_ptr<Client>(new Client(std::make_unique<Impl>(std::move(parsed))));
}

Result<TxnReply> Client::Run(const Txn& txn, Timeout timeout) { return impl_->Call<TxnReply>("KV/Txn", txn, timeout); }

Result<RangeReply> Client::Get(std::string from, std::string end, Timeout timeout) {
  return impl_->Call<RangeReply>("KV/Range", MakeRange(std::move(from), std::move(end)), timeout);
}

Result<int64_t> Client::Erase(std::string from, std::string end, Timeout timeout) {
  const Range range = MakeRange(std::move(from), std::move(end));
  TRY_ASSIGN(const EraseReply reply, impl_->Call<EraseReply>("KV/DeleteRange", range, timeout));
  return reply.header().revision();
}

Result<int64_t> Client::GrantLease(std::chrono::seconds life, Timeout timeout) {
  LeaseGrant request;
  request.set_seconds(life.count());
  return impl_->Call<LeaseReply>("Lease/LeaseGrant", request, timeout).transform(&LeaseReply::id);
}

Result<bool> Client::RenewLease(int64_t lease, Timeout timeout) {
  LeaseId request;
  request.set_id(lease);
  // A stream of one message each way is the same on the wire as a plain call.
  TRY_ASSIGN(const LeaseReply reply, impl_->Call<LeaseReply>("Lease/LeaseKeepAlive", request, timeout));
  return reply.seconds() > 0;
}

Result<void> Client::RevokeLease(int64_t lease, Timeout timeout) {
  LeaseId request;
  request.set_id(lease);
  TRY(impl_->Call<Nothing>("Lease/LeaseRevoke", request, timeout));
  return {};
}

Result<void> Client::Compact(int64_t revision) {
  Compaction request;
  request.set_revision(revision);
  request.set_physical(true);
  const Result<Nothing> compacted = impl_->Call<Nothing>("KV/Compact", request, kMaintenanceTimeout);
  const bool done_before = HasCode(compacted, Code::kOutOfRange);
  if (!done_before) TRY(compacted);
  return {};
}

Result<void> Client::RecoverFromFull() {
  for (size_t member = 0; member < impl_->size(); ++member) {
    // One that is down raises the alarm again when it is back.
    (void)impl_->Call<Nothing>("Maintenance/Defragment", Nothing(), kMaintenanceTimeout, member);
  }
  TRY_ASSIGN(const AlarmReply raised, impl_->Call<AlarmReply>("Maintenance/Alarm", Alarm(), kMaintenanceTimeout));
  for (const AlarmReply::Raised& alarm : raised.alarms()) {
    if (alarm.kind() != Alarm::NO_SPACE) continue;
    Alarm request;
    request.set_action(Alarm::CLEAR);
    request.set_member(alarm.member());
    request.set_kind(alarm.kind());
    TRY(impl_->Call<Nothing>("Maintenance/Alarm", request, kMaintenanceTimeout));
  }
  return {};
}

}  // namespace skep::etcd

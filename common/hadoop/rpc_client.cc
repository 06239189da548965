#include "common/hadoop/rpc_client.h"

#include "common/hadoop/exceptions.h"
#include "common/hadoop/framing.h"
#include "common/hadoop/ipc.pb.h"
#include "common/random.h"
#include "common/socket.h"

namespace skep::hadoop {
namespace {

constexpr size_t kMaxReplyBytes = 128 << 20;
constexpr size_t kClientIdBytes = 16;

CallHeader HeaderOf(int32_t call_id, std::string_view client_id) {
  CallHeader header;
  header.set_kind(kProtobufCall);
  header.set_operation(0);
  header.set_call_id(call_id);
  header.set_client_id(client_id);
  return header;
}

std::unexpected<Error> FailureOf(const ReplyHeader& header, std::string_view address) {
  // A stack trace follows the first line.
  const std::string_view message = std::string_view(header.message()).substr(0, header.message().find('\n'));
  if (message.starts_with("SIMPLE authentication is not enabled")) {
    return Fail(Code::kUnsupported, "{} demands Kerberos, which Skep does not support", address);
  }
  if (header.java_class().ends_with(".StandbyException")) {
    return Fail(Code::kUnavailable, "{} is a standby namenode; name the active one", address);
  }
  return Fail(CodeOfJavaClass(header.java_class()), "{}", message);
}

}  // namespace

struct RpcClient::Link {
  // Returns what follows the reply's header.
  Result<std::string_view> Exchange(std::string_view frame, ReplyHeader& header) {
    TRY(WriteAll(socket.get(), std::exchange(opening, {}).append(frame)));
    TRY_ASSIGN(std::string_view answer, reader.ReadFrame(kMaxReplyBytes));
    TRY(TakeMessage(answer, header));
    return answer;
  }

  Fd socket;
  FrameReader reader{socket.get()};
  std::string opening;  // Leaves with the first call.
  int32_t next_call = 0;
};

RpcClient::RpcClient(std::string address, std::string_view protocol, std::string user)
    : address_(std::move(address)),
      protocol_(protocol),
      user_(std::move(user)),
      client_id_(RandomBytes(kClientIdBytes)) {}

RpcClient::~RpcClient() = default;

Result<std::unique_ptr<RpcClient::Link>> RpcClient::Connect() const {
  TRY_ASSIGN(Fd socket, ConnectTcp(address_));
  SetTimeout(socket.get(), kTimeout);
  auto link = std::make_unique<Link>(std::move(socket));
  const CallHeader header = HeaderOf(kContextCall, client_id_);
  ConnectionContext context;
  context.mutable_user()->set_name(user_);
  context.set_protocol(protocol_);
  link->opening = std::string(kMagic) + kRpcVersion + '\0' + '\0' + MakeFrame({&header, &context});
  return link;
}

Result<void> RpcClient::Call(std::string_view method, const google::protobuf::MessageLite& request,
                             google::protobuf::MessageLite& reply) {
  std::unique_ptr<Link> link;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    link = std::move(idle_.back());
    idle_.pop_back();
  }
  const bool reused = link != nullptr;
  if (!reused) {
    TRY_ASSIGN(link, Connect());
  }
  const CallHeader call = HeaderOf(link->next_call++, client_id_);
  MethodHeader named;
  named.set_method(method);
  named.set_protocol(protocol_);
  named.set_protocol_version(1);
  ReplyHeader header;
  Result<std::string_view> answer = link->Exchange(MakeFrame({&call, &named, &request}), header);
  // Servers close connections that have been idle.
  if (reused && (HasCode(answer, Code::kUnavailable) || header.status() == ReplyHeader::FATAL)) {
    return Call(method, request, reply);
  }
  if (!answer) return Fail(Code::kUnavailable, "{} gave no answer in Hadoop RPC: {}", address_, answer.error().message);
  if (header.status() == ReplyHeader::FATAL) return FailureOf(header, address_);
  if (std::cmp_not_equal(header.call_id(), call.call_id()))
    return Fail(Code::kIoError, "{} answered another call", address_);
  Result<void> outcome = header.status() == ReplyHeader::SUCCEEDED ? WithContext(TakeMessage(*answer, reply), address_)
                                                                   : FailureOf(header, address_);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(link));
  return outcome;
}

}  // namespace skep::hadoop

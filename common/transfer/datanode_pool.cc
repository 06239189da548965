#include "common/transfer/datanode_pool.h"

#include <algorithm>
#include <utility>

#include "common/dial.h"
#include "common/proto/blocks.pb.h"
#include "common/rpc/rpc.pb.h"
#include "common/socket.h"
#include "common/transfer/connection.h"

namespace skep {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxIdlePerAddress = 64;

TransferOptions OptionsOf(const Config& config) {
  ConfigSection section = config.Section("datanode");
  return TransferOptions::Read(section);
}

Result<Fd> DialLocal(const std::string& path, uid_t server_uid) {
  TRY_ASSIGN(Fd socket, DialUnix(path));
  TRY_ASSIGN(const uid_t owner, PeerUid(socket.get()));
  if (owner != server_uid) {
    return Fail(Code::kUnavailable, "{} belongs to user {}, not to the cluster's user {}", path, owner, server_uid);
  }
  return socket;
}

}  // namespace

TransferOptions TransferOptions::Read(ConfigSection& section) {
  return {.timeout = std::max(section.Duration("timeout", 30s), 1ms), .retry_for = section.Duration("retry_for", 10s)};
}

std::string AddressOf(const pb::DatanodeInfo& datanode) { return Format("{}:{}", datanode.host(), datanode.port()); }

DatanodePool::DatanodePool(const Config& config, Credentials credentials, TokenSource fresh_token)
    : options_(OptionsOf(config)),
      own_host_(config.Section("cluster").String("host", "")),
      credentials_(std::move(credentials)),
      fresh_token_(std::move(fresh_token)) {}

DatanodePool::~DatanodePool() = default;

bool DatanodePool::IsLocal(const pb::DatanodeInfo& datanode) const {
  return (IsLoopback(datanode.host()) || datanode.host() == own_host_) && datanode.local_socket().starts_with('/');
}

DatanodePool::ConnectionPtr DatanodePool::TakeIdle(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  const auto found = idle_.find(address);
  if (found == idle_.end()) return nullptr;
  std::vector<Idle>& idle = found->second;
  const Clock::time_point too_old = Clock::now() - kIdleConnectionLife / 2;
  idle.erase(idle.begin(), std::ranges::lower_bound(idle, too_old, {}, &Idle::since));
  if (idle.empty()) return nullptr;
  ConnectionPtr connection = std::move(idle.back().connection);
  idle.pop_back();
  return connection;
}

Result<DatanodePool::ConnectionPtr> DatanodePool::Connect(const std::string& address) {
  while (ConnectionPtr connection = TakeIdle(address)) {
    // An idle datanode says nothing, so anything to read is the end of the connection.
    if (connection->IsReadable()) continue;
    connection->SetTimeout(options_.timeout);
    return connection;
  }
  return Dial(address);
}

Result<DatanodePool::ConnectionPtr> DatanodePool::Dial(const std::string& address) {
  if (address.starts_with('/')) {
    TRY_ASSIGN(Fd socket, DialLocal(address, credentials_.server_uid));
    return std::make_unique<transfer::Connection>(std::move(socket), options_.timeout);
  }
  TRY_ASSIGN(ProvenSocket datanode, DialServer(address, credentials_));
  auto connection = std::make_unique<transfer::Connection>(std::move(datanode.socket), options_.timeout);
  if (datanode.tls == nullptr) return connection;
  connection->Secure(std::move(datanode.tls));
  pb::RpcHello hello;
  TRY_ASSIGN(*hello.mutable_token(), fresh_token_ ? fresh_token_() : credentials_.token);
  // It precedes the first operation, and only a refusal is answered.
  connection->QueueMessage(hello);
  return connection;
}

void DatanodePool::Return(const std::string& address, ConnectionPtr connection) {
  const std::scoped_lock lock(mutex_);
  std::vector<Idle>& idle = idle_[address];
  if (idle.size() < kMaxIdlePerAddress) idle.push_back({std::move(connection), Clock::now()});
}

void DatanodePool::Blame(const std::string& datanode_id, const Error& error) {
  const std::scoped_lock lock(mutex_);
  suspects_[datanode_id] = Clock::now() + (error.code == Code::kTimedOut ? 2 * options_.timeout : 2s);
}

std::vector<std::string> DatanodePool::Suspects() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(suspects_, [](const auto& suspect) { return suspect.second < Clock::now(); });
  std::vector<std::string> ids;
  ids.reserve(suspects_.size());
  for (const auto& [id, until] : suspects_) ids.push_back(id);
  return ids;
}

}  // namespace skep

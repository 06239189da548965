#include "common/login.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "common/cluster_settings.h"
#include "common/connection_quota.h"
#include "common/files.h"
#include "common/proto/identity.pb.h"
#include "common/socket.h"
#include "common/text.h"
#include "common/tls.h"

namespace skep {
namespace {

using std::chrono::seconds;

// How long one of several namenodes may be silent before the next is tried.
constexpr seconds kNamenodePatience(2);
constexpr int kMaxLogins = 1024;
constexpr size_t kMaxTokenFileBytes = 8192;

Result<LoginResult> LoginAt(const std::filesystem::path& path, std::string_view proxy_user, seconds timeout) {
  TRY_ASSIGN(const Fd socket, WithContext(DialUnix(path), "cannot reach the namenode"));
  SetTimeout(socket.get(), timeout);
  pb::LoginRequest request;
  request.set_proxy_user(proxy_user);
  TRY(WithContext(WriteAll(socket.get(), request.SerializeAsString()), "log in to the namenode"));
  ::shutdown(socket.get(), SHUT_WR);
  const std::string bytes = ReadToEnd(socket.get()).value_or("");
  pb::LoginReply reply;
  if (bytes.empty() || !reply.ParseFromString(bytes)) {
    return Fail(Code::kUnavailable, "the namenode did not answer the login");
  }
  if (!reply.refusal().empty()) return Fail(Code::kPermissionDenied, "{}", reply.refusal());
  TRY_ASSIGN(const uid_t server_uid, PeerUid(socket.get()));
  return LoginResult{{reply.namenode_address(), {reply.token(), server_uid}}, Identity::FromClaims(reply.identity())};
}

// Asks the namenodes of this home in turn, until one answers.
Result<LoginResult> LoginLocally(const Config& config, std::string_view proxy_user, size_t& turn) {
  std::vector<std::string> sockets = ListFolder(config.run_dir()).value_or(std::vector<std::string>());
  std::erase_if(sockets,
                [](std::string_view name) { return !name.starts_with("namenode") || !name.ends_with(".sock"); });
  if (sockets.size() < 2) {
    return LoginAt(sockets.empty() ? config.SocketOf("namenode") : config.run_dir() / sockets[0], proxy_user,
                   seconds(30));
  }
  Result<LoginResult> login;
  for (size_t tried = 0; tried < sockets.size(); ++tried) {
    login = LoginAt(config.run_dir() / sockets[turn++ % sockets.size()], proxy_user, kNamenodePatience);
    if (!HasCode(login, Code::kUnavailable)) break;
  }
  if (login) login->namenode.alternatives = sockets.size() - 1;
  return login;
}

// Empty if the user has none.
Result<std::string> ReadUserToken(const Config& config) {
  const char* named = std::getenv("SKEP_TOKEN_FILE");
  const bool is_named = named != nullptr && *named != '\0';
  const std::filesystem::path file = is_named ? named : config.home() / "token";
  if (!is_named && ::access(file.c_str(), R_OK) != 0) return "";
  TRY(CheckPrivate(file));
  TRY_ASSIGN(const Fd opened, OpenFile(file, O_RDONLY));
  std::string text(kMaxTokenFileBytes, '\0');
  TRY_ASSIGN(const size_t size, WithContext(ReadFull(opened.get(), text), file.native()));
  text.resize(size);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text = std::string(Trim(text));
  TRY(WithContext(Identity::OfUserToken(text), file.native()));
  return text;
}

// No user has the id that this gives for a home without servers.
uid_t OwnerOfServers(const Config& config) {
  struct stat key{};
  return ::stat(config.key_file().c_str(), &key) == 0 ? key.st_uid : static_cast<uid_t>(-1);
}

Result<LoginResult> LoginByToken(const Config& config, std::string token, std::string_view proxy_user) {
  if (!proxy_user.empty()) token += Format("/{}", proxy_user);
  TRY_ASSIGN(Identity identity, Identity::OfUserToken(token));
  return LoginResult{{.credentials = {std::move(token), OwnerOfServers(config)}}, std::move(identity)};
}

// Whoever can read the cluster's key can already be anyone.
Result<LoginResult> LoginByKey(const Config& config, std::string_view proxy_user) {
  TRY_ASSIGN(const Secret secret, Secret::Load(config.key_file()));
  TRY_ASSIGN(Identity identity, Identity::OfUid(::geteuid()).ActingAs(std::string(proxy_user)));
  Credentials credentials = secret.Issue(identity);
  credentials.server_uid = OwnerOfServers(config);
  return LoginResult{{.credentials = std::move(credentials)}, std::move(identity)};
}

Result<LoginResult> LoginWithoutToken(const Config& config, std::string_view proxy_user) {
  if (::access(config.key_file().c_str(), R_OK) == 0) return LoginByKey(config, proxy_user);
  if (::access(config.SocketOf("namenode").c_str(), F_OK) == 0) {
    return LoginAt(config.SocketOf("namenode"), proxy_user, seconds(30));
  }
  return Fail(Code::kUnauthenticated,
              "this cluster needs a token, in {} or the file that SKEP_TOKEN_FILE names; its operator makes one with "
              "`skep token issue`",
              (config.home() / "token").native());
}

// The next namenode to try, without credentials.
Result<rpc::Endpoint> NextNamenode(const Config& config, const ClusterSettings& cluster, size_t& turn) {
  if (cluster.namenodes.empty()) {
    TRY_ASSIGN(LoginResult login, LoginLocally(config, {}, turn));
    return std::move(login.namenode);
  }
  return rpc::Endpoint{.address = cluster.namenodes[turn++ % cluster.namenodes.size()],
                       .alternatives = cluster.namenodes.size() - 1};
}

rpc::Endpoint Completed(rpc::Endpoint namenode, const ClusterSettings& cluster, Credentials credentials) {
  namenode.credentials = std::move(credentials);
  namenode.own_host = cluster.host;
  if (namenode.alternatives > 0) namenode.patience = kNamenodePatience;
  return namenode;
}

Result<LoginResult> LoginInTurn(const Config& config, std::string_view proxy_user, size_t& turn) {
  TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(config));
  TRY_ASSIGN(std::string token, ReadUserToken(config));
  TRY_ASSIGN(LoginResult login, !token.empty()              ? LoginByToken(config, std::move(token), proxy_user)
                                : cluster.namenodes.empty() ? LoginLocally(config, proxy_user, turn)
                                                            : LoginWithoutToken(config, proxy_user));
  Credentials credentials = login.namenode.credentials;
  if (credentials.tls == nullptr) {
    TRY_ASSIGN(credentials.tls, TlsContext::ForClient(config.home()));
  }
  if (login.namenode.address.empty() || !cluster.namenodes.empty()) {
    TRY_ASSIGN(login.namenode, NextNamenode(config, cluster, turn));
  }
  login.namenode = Completed(std::move(login.namenode), cluster, std::move(credentials));
  return login;
}

}  // namespace

Result<LoginResult> Login(const Config& config, std::string_view proxy_user) {
  size_t turn = 0;
  return LoginInTurn(config, proxy_user, turn);
}

rpc::Resolver NamenodeResolver(Config config, std::string proxy_user) {
  return [config = std::move(config), proxy_user = std::move(proxy_user),
          turn = size_t{0}]() mutable -> Result<rpc::Endpoint> {
    TRY_ASSIGN(LoginResult login, LoginInTurn(config, proxy_user, turn));
    return std::move(login.namenode);
  };
}

rpc::Resolver NamenodeResolver(Config config, Secret secret, Identity identity) {
  return [config = std::move(config), secret = std::move(secret), identity = std::move(identity),
          turn = size_t{0}]() mutable -> Result<rpc::Endpoint> {
    TRY_ASSIGN(const ClusterSettings cluster, ClusterSettings::Read(config));
    TRY_ASSIGN(rpc::Endpoint namenode, NextNamenode(config, cluster, turn));
    return Completed(std::move(namenode), cluster, secret.Issue(identity));
  };
}

Result<std::unique_ptr<LoginServer>> LoginServer::Start(const Config& config, Secret secret,
                                                        std::string namenode_address, std::string_view name) {
  TRY_ASSIGN(Fd listener, ListenUnix(config.SocketOf(name)));
  return std::make_unique<LoginServer>(std::move(listener), std::move(secret), std::move(namenode_address));
}

LoginServer::LoginServer(Fd listener, Secret secret, std::string namenode_address)
    : listener_(std::move(listener)),
      secret_(std::move(secret)),
      namenode_address_(std::move(namenode_address)),
      pool_(kMaxLogins),
      acceptor_([this] {
        ConnectionQuota quota(kMaxLogins / 8);
        while (Result<Fd> connection = Accept(listener_.get())) {
          std::shared_ptr<void> place = quota.Admit(connection->get());
          if (!place) continue;
          // A failure here is a caller that hung up or stalled, and there is nobody to tell.
          pool_.Submit([this, place = std::move(place), fd = std::move(*connection)] { (void)Serve(fd.get()); });
        }
      }) {}

LoginServer::~LoginServer() { Shutdown(listener_.get()); }

Result<void> LoginServer::Serve(int connection) const {
  SetTimeout(connection, seconds(5));
  std::array<char, 1024> buffer;
  TRY_ASSIGN(const size_t size, ReadFull(connection, buffer));
  TRY_ASSIGN(const uid_t uid, PeerUid(connection));
  pb::LoginRequest request;
  const Result<Identity> identity = request.ParseFromString(std::string_view(buffer.data(), size))
                                        ? Identity::OfUid(uid).ActingAs(request.proxy_user())
                                        : Fail(Code::kInvalidArgument, "the login request is malformed");
  pb::LoginReply reply;
  if (identity) {
    reply.set_namenode_address(namenode_address_);
    reply.set_token(secret_.Issue(*identity).token);
    *reply.mutable_identity() = identity->ToClaims();
  } else {
    reply.set_refusal(identity.error().message);
  }
  return WriteAll(connection, reply.SerializeAsString());
}

}  // namespace skep

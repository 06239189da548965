#include "common/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "common/files.h"
#include "common/text.h"

namespace skep {
namespace {

constexpr size_t kMaxFds = 4;

template <typename Address>
sockaddr* Generic(Address& address) {
  return reinterpret_cast<sockaddr*>(&address);
}

void SetOption(int socket, int level, int option, int value = 1) {
  ::setsockopt(socket, level, option, &value, sizeof value);
}

// A machine that vanishes never closes its connections, so idle ones are probed, and end about two minutes later.
void TuneTcp(int socket) {
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY);
  SetOption(socket, SOL_SOCKET, SO_KEEPALIVE);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  SetOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
}

struct Ends {
  sockaddr_in ours;
  sockaddr_in theirs;
};

Result<Ends> EndsOf(int tcp_socket) {
  Ends ends{};
  socklen_t size = sizeof ends.ours;
  if (::getsockname(tcp_socket, Generic(ends.ours), &size) != 0 || ends.ours.sin_family != AF_INET ||
      ::getpeername(tcp_socket, Generic(ends.theirs), &size) != 0) {
    return Fail(Code::kUnavailable, "the connection was closed");
  }
  return ends;
}

Result<Fd> NewSocket(int family, int type = SOCK_STREAM, int protocol = 0) {
  Fd fd(::socket(family, type | SOCK_CLOEXEC, protocol));
  if (!fd) return FailErrno("create a socket");
  return fd;
}

Result<sockaddr_in> Resolve(std::string_view address) {
  TRY_ASSIGN(const HostAndPort named, SplitAddress(address));
  sockaddr_in resolved{.sin_family = AF_INET, .sin_port = htons(named.port)};
  if (::inet_pton(AF_INET, named.host.c_str(), &resolved.sin_addr) == 1) return resolved;
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int failure = ::getaddrinfo(named.host.c_str(), nullptr, &wanted, &found); failure != 0) {
    return Fail(Code::kUnavailable, "look up {}: {}", address, ::gai_strerror(failure));
  }
  resolved.sin_addr = reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
  ::freeaddrinfo(found);
  return resolved;
}

// Asks the kernel for this machine's socket at `address` that is connected to `peer`, or else listens there.
Result<inet_diag_msg> FindLocalSocket(const sockaddr_in& address, const sockaddr_in& peer = {}) {
  TRY_ASSIGN(const Fd kernel, NewSocket(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG));
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } query{};
  query.header = {.nlmsg_len = sizeof query, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  query.body.sdiag_family = AF_INET;
  query.body.sdiag_protocol = IPPROTO_TCP;
  query.body.id = {.idiag_sport = address.sin_port,
                   .idiag_dport = peer.sin_port,
                   .idiag_src = {address.sin_addr.s_addr},
                   .idiag_dst = {peer.sin_addr.s_addr},
                   .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  if (::send(kernel.get(), &query, sizeof query, 0) < 0 || ::recv(kernel.get(), &answer, sizeof answer, 0) < 0) {
    return FailErrno("look up the owner of a port");
  }
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return Fail(Code::kUnavailable, "the kernel knows no socket on that port");
  }
  return answer.body;
}

// sun_path holds only 107 bytes, so the socket is named through a descriptor of its folder.
Result<Fd> UnixSocketAt(const std::filesystem::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  TRY_ASSIGN(const Fd folder, OpenFile(path.parent_path(), O_PATH | O_DIRECTORY));
  sockaddr_un address{.sun_family = AF_UNIX};
  Format("/proc/self/fd/{}/{}", folder.get(), path.filename().native())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  TRY_ASSIGN(Fd fd, NewSocket(AF_UNIX));
  // A stopped server's queue fills up, and connect would then wait for ever.
  SetTimeout(fd.get(), std::chrono::seconds(10));
  if (TEMP_FAILURE_RETRY(attach(fd.get(), Generic(address), sizeof address)) != 0) {
    return FailErrno("{}", path.native());
  }
  SetTimeout(fd.get(), {});
  return fd;
}

}  // namespace

Result<void> CheckHostName(std::string_view host) {
  constexpr size_t kMaxBytes = 253;
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_'; };
  if (!host.empty() && host.size() <= kMaxBytes && std::isalnum(static_cast<unsigned char>(host.front())) != 0 &&
      std::ranges::all_of(host, allowed)) {
    return {};
  }
  return Fail(Code::kInvalidArgument, "{:?} is neither a host's name nor an IPv4 address", host);
}

Result<HostAndPort> SplitAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  const int64_t port = colon == std::string_view::npos ? -1 : ParseInt(address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > UINT16_MAX) return Fail(Code::kInvalidArgument, "{:?} is not of the form host:port", address);
  TRY(CheckHostName(address.substr(0, colon)));
  return HostAndPort{std::string(address.substr(0, colon)), static_cast<int>(port)};
}

Result<Listener> ListenTcp(int preferred_port, std::string_view host) {
  TRY_ASSIGN(Fd fd, NewSocket(AF_INET));
  SetOption(fd.get(), SOL_SOCKET, SO_REUSEADDR);
  TRY_ASSIGN(sockaddr_in address, Resolve(Format("{}:{}", host, preferred_port)));
  socklen_t size = sizeof address;
  if (::bind(fd.get(), Generic(address), size) != 0 || ::listen(fd.get(), SOMAXCONN) != 0 ||
      ::getsockname(fd.get(), Generic(address), &size) != 0) {
    return preferred_port != 0 ? ListenTcp(0, host) : FailErrno("listen on {}", host);
  }
  return Listener{std::move(fd), Format("{}:{}", host, ntohs(address.sin_port))};
}

Result<Fd> ConnectTcp(std::string_view address, std::chrono::milliseconds timeout) {
  TRY_ASSIGN(sockaddr_in target, Resolve(address));
  TRY_ASSIGN(Fd fd, NewSocket(AF_INET));
  SetTimeout(fd.get(), timeout);
  if (::connect(fd.get(), Generic(target), sizeof target) != 0) {
    auto failure = ErrnoError(errno == EINPROGRESS ? ETIMEDOUT : errno, Format("connect to {}", address));
    failure.error().code = Code::kUnavailable;
    return failure;
  }
  SetTimeout(fd.get(), {});
  TuneTcp(fd.get());
  return fd;
}

Result<void> CheckListener(int tcp_socket, uid_t server_uid) {
  TRY_ASSIGN(const Ends ends, EndsOf(tcp_socket));
  TRY_ASSIGN(const inet_diag_msg listener, FindLocalSocket(ends.theirs));
  if (listener.idiag_uid == server_uid) return {};
  return Fail(Code::kUnavailable, "the port belongs to user {}, not to the cluster's user {}", listener.idiag_uid,
              server_uid);
}

Result<Fd> ListenUnix(const std::filesystem::path& path) {
  ::unlink(path.c_str());
  TRY_ASSIGN(Fd fd, UnixSocketAt(path, ::bind));
  if (::chmod(path.c_str(), 0666) != 0 || ::listen(fd.get(), SOMAXCONN) != 0) {
    return FailErrno("listen on {}", path.native());
  }
  return fd;
}

Result<Fd> DialUnix(const std::filesystem::path& path) {
  Result<Fd> fd = UnixSocketAt(path, ::connect);
  if (HasCode(fd, Code::kNotFound)) fd.error().code = Code::kUnavailable;
  return fd;
}

Result<Fd> Accept(int listener) {
  while (true) {
    Fd fd(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
    if (fd) {
      TuneTcp(fd.get());
      return fd;
    }
    if (errno == EINVAL || errno == EBADF) return Fail(Code::kCancelled, "the listener is closed");
    // Out of descriptors or memory, or the peer gave up: none of these should stop a server.
    if (errno != EINTR && errno != ECONNABORTED) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void Shutdown(int socket) { ::shutdown(socket, SHUT_RDWR); }

void SetTimeout(int socket, std::chrono::milliseconds timeout) {
  const timeval limit{.tv_sec = timeout.count() / 1000, .tv_usec = timeout.count() % 1000 * 1000};
  ::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  ::setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

std::string PeerHost(int tcp_socket) {
  std::array<char, INET_ADDRSTRLEN> text{};
  if (const Result<Ends> ends = EndsOf(tcp_socket))
    ::inet_ntop(AF_INET, &ends->theirs.sin_addr, text.data(), text.size());
  return text.data();
}

bool IsWithinMachine(int tcp_socket) {
  const Result<Ends> ends = EndsOf(tcp_socket);
  return ends && (ends->theirs.sin_addr.s_addr == ends->ours.sin_addr.s_addr ||
                  ntohl(ends->theirs.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

Result<uid_t> PeerUid(int unix_socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(unix_socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return FailErrno("identify the peer");
  return peer.uid;
}

Result<uid_t> TcpPeerUid(int tcp_socket) {
  TRY_ASSIGN(const Ends ends, EndsOf(tcp_socket));
  const Result<inet_diag_msg> peer = FindLocalSocket(ends.theirs, ends.ours);
  // A closed socket has no inode, and the kernel then reports root as its user.
  if (!peer || peer->idiag_inode == 0 || peer->idiag_state == TCP_LISTEN) {
    return Fail(Code::kUnauthenticated, "the kernel cannot say whose connection this is");
  }
  return peer->idiag_uid;
}

Result<void> SendWithFds(int unix_socket, std::string_view bytes, std::span<const int> fds) {
  CHECK(!bytes.empty() && fds.size() <= kMaxFds);
  if (fds.empty()) return WriteAll(unix_socket, bytes);
  iovec data{const_cast<char*>(bytes.data()), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kMaxFds * sizeof(int))> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = CMSG_SPACE(fds.size_bytes())};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(fds.size_bytes());
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), fds.data(), fds.size_bytes());
  const ssize_t sent = TEMP_FAILURE_RETRY(::sendmsg(unix_socket, &message, MSG_NOSIGNAL));
  if (sent < 0) return FailErrno("send descriptors");
  return WriteAll(unix_socket, bytes.substr(sent));
}

Result<size_t> ReceiveWithFds(int unix_socket, std::span<char> buffer, std::vector<Fd>& fds) {
  iovec data{buffer.data(), buffer.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kMaxFds * sizeof(int))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const ssize_t received = TEMP_FAILURE_RETRY(::recvmsg(unix_socket, &message, MSG_CMSG_CLOEXEC));
  if (received < 0) return FailErrno("receive descriptors");
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    const auto* attached = reinterpret_cast<const int*>(CMSG_DATA(header));
    for (const int fd : std::span(attached, (header->cmsg_len - CMSG_LEN(0)) / sizeof(int))) fds.emplace_back(fd);
  }
  if ((message.msg_flags & MSG_CTRUNC) != 0) return ErrnoError(EMFILE, "receive descriptors");
  return received;
}

}  // namespace skep

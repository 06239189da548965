#include "common/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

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

void TurnOn(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

Result<Fd> NewSocket(int family, int type = SOCK_STREAM, int protocol = 0) {
  Fd fd(::socket(family, type | SOCK_CLOEXEC, protocol));
  if (!fd) return FailErrno("create a socket");
  return fd;
}

Result<sockaddr_in> ParseAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  const std::optional<int64_t> port = ParseInt(address.substr(colon + 1));
  sockaddr_in parsed{.sin_family = AF_INET};
  if (!port || *port < 0 || *port > UINT16_MAX ||
      ::inet_pton(AF_INET, std::string(address.substr(0, colon)).c_str(), &parsed.sin_addr) != 1) {
    return Fail(Code::kInvalidArgument, "`{}' is not an address of the form a.b.c.d:port", address);
  }
  parsed.sin_port = htons(*port);
  return parsed;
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

Result<Listener> ListenTcp(int preferred_port, std::string_view host) {
  if (!IsLoopback(host)) return Fail(Code::kUnsupported, "cannot listen on {}: only 127.x.y.z is supported", host);
  TRY_ASSIGN(Fd fd, NewSocket(AF_INET));
  TurnOn(fd.get(), SOL_SOCKET, SO_REUSEADDR);
  TRY_ASSIGN(sockaddr_in address, ParseAddress(Format("{}:{}", host, preferred_port)));
  socklen_t size = sizeof address;
  if (::bind(fd.get(), Generic(address), size) != 0 || ::listen(fd.get(), SOMAXCONN) != 0 ||
      ::getsockname(fd.get(), Generic(address), &size) != 0) {
    return preferred_port != 0 ? ListenTcp(0, host) : FailErrno("listen on {}", host);
  }
  return Listener{std::move(fd), Format("{}:{}", host, ntohs(address.sin_port))};
}

Result<Fd> DialTcp(std::string_view address, uid_t server_uid, std::chrono::milliseconds timeout) {
  TRY_ASSIGN(sockaddr_in target, ParseAddress(address));
  TRY_ASSIGN(Fd fd, NewSocket(AF_INET));
  SetTimeout(fd.get(), timeout);
  if (::connect(fd.get(), Generic(target), sizeof target) != 0) {
    auto failure = ErrnoError(errno == EINPROGRESS ? ETIMEDOUT : errno, Format("connect to {}", address));
    failure.error().code = Code::kUnavailable;
    return failure;
  }
  SetTimeout(fd.get(), {});
  TurnOn(fd.get(), IPPROTO_TCP, TCP_NODELAY);
  TRY_ASSIGN(const inet_diag_msg listener, WithContext(FindLocalSocket(target), address));
  if (const uid_t owner = listener.idiag_uid; owner != server_uid) {
    return Fail(Code::kUnavailable, "{} belongs to user {}, not to the cluster's user {}", address, owner, server_uid);
  }
  return fd;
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
      TurnOn(fd.get(), IPPROTO_TCP, TCP_NODELAY);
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
  sockaddr_in address{};
  socklen_t size = sizeof address;
  std::array<char, INET_ADDRSTRLEN> text{};
  if (::getpeername(tcp_socket, Generic(address), &size) == 0) {
    ::inet_ntop(AF_INET, &address.sin_addr, text.data(), text.size());
  }
  return text.data();
}

Result<uid_t> PeerUid(int unix_socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(unix_socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return FailErrno("identify the peer");
  return peer.uid;
}

Result<uid_t> TcpPeerUid(int tcp_socket) {
  sockaddr_in ours{}, theirs{};
  socklen_t size = sizeof ours;
  if (::getsockname(tcp_socket, Generic(ours), &size) != 0 || ::getpeername(tcp_socket, Generic(theirs), &size) != 0) {
    return FailErrno("identify the peer");
  }
  const Result<inet_diag_msg> peer = FindLocalSocket(theirs, ours);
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

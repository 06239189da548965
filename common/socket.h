// Blocking TCP and Unix sockets. An address is "host:port", with a name or an IPv4 address for the host.
// Read and write them with common/fd.h.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/fd.h"
#include "common/result.h"

namespace skep {

inline constexpr std::string_view kLoopback = "127.0.0.1";

// All of 127.x.y.z reaches this machine, and no other.
inline bool IsLoopback(std::string_view host) {
  return host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string_view::npos;
}

// Accepts DNS names and IPv4 addresses.
Result<void> CheckHostName(std::string_view host);

struct HostAndPort {
  std::string host;
  int port = 0;
};
Result<HostAndPort> SplitAddress(std::string_view address);

struct Listener {
  Fd fd;
  std::string address;
};

// Listens on `preferred_port` if that is free and not 0, otherwise on any port.
Result<Listener> ListenTcp(int preferred_port, std::string_view host = kLoopback);

// Connects with TCP_NODELAY, to whoever listens there. For the cluster's own servers, see common/dial.h.
Result<Fd> ConnectTcp(std::string_view address, std::chrono::milliseconds timeout = std::chrono::seconds(5));
// For a socket that was connected within this machine: fails unless the kernel says that `server_uid` listens there.
Result<void> CheckListener(int tcp_socket, uid_t server_uid);

// Replaces any old socket at `path`, which may be of any length. Every user who can reach it may connect.
Result<Fd> ListenUnix(const std::filesystem::path& path);
// kUnavailable if nothing listens there.
Result<Fd> DialUnix(const std::filesystem::path& path);

// Waits for a connection, with TCP_NODELAY where that applies. kCancelled once Shutdown(listener) was called.
Result<Fd> Accept(int listener);
// Makes blocked and later calls on the socket return. Thread-safe.
void Shutdown(int socket);

// Reads and writes that wait longer fail with kTimedOut. Zero waits for ever.
void SetTimeout(int socket, std::chrono::milliseconds timeout);

// The a.b.c.d at the other end of a TCP socket. Empty if it has gone.
std::string PeerHost(int tcp_socket);

// Whether both ends of a TCP socket are on this machine, so that its bytes cross no network.
bool IsWithinMachine(int tcp_socket);

// The user at the other end of a Unix socket, as the kernel vouches.
Result<uid_t> PeerUid(int unix_socket);
// The same for a TCP socket within this machine. Fails once the peer has closed its end.
Result<uid_t> TcpPeerUid(int tcp_socket);

// Sends `bytes`, which must not be empty, with up to four descriptors attached.
Result<void> SendWithFds(int unix_socket, std::string_view bytes, std::span<const int> fds);
// One read, which adds any descriptors that came with the bytes to `fds`. 0 at the end.
Result<size_t> ReceiveWithFds(int unix_socket, std::span<char> buffer, std::vector<Fd>& fds);

}  // namespace skep

#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "common/result.h"
#include "namenode/etcd/etcd.pb.h"

namespace skep::etcd {

// PEM files.
struct TlsFiles {
  std::filesystem::path authority;
  std::filesystem::path certificate;
  std::filesystem::path key;
};

// Blocking calls to an etcd cluster. Thread-safe.
// Each call is sent once, to one member. After kUnavailable it may still take effect, and later calls go to the next
// member. kNoSpace means that etcd's database is full, and that the call did nothing.
class Client {
 public:
  using Timeout = std::chrono::milliseconds;

  // A member is https://HOST:PORT, or unix:PATH for a socket in a private folder. Nothing is sent yet.
  static Result<std::unique_ptr<Client>> Open(std::span<const std::string> members, const TlsFiles& tls);
  ~Client();

  Result<TxnReply> Run(const Txn& txn, Timeout timeout);
  // These work even when etcd is full. The read is linearizable, and the erasure returns its revision.
  Result<RangeReply> Get(std::string from, std::string end, Timeout timeout);
  Result<int64_t> Erase(std::string from, std::string end, Timeout timeout);

  Result<int64_t> GrantLease(std::chrono::seconds life, Timeout timeout);
  // Returns whether the lease still exists.
  Result<bool> RenewLease(int64_t lease, Timeout timeout);
  Result<void> RevokeLease(int64_t lease, Timeout timeout);

  // Frees what was deleted or overwritten up to `revision`.
  Result<void> Compact(int64_t revision);
  // A full etcd takes no writes until its files have been shrunk and its alarm cleared. Compact first.
  Result<void> RecoverFromFull();

 private:
  class Impl;
  explicit Client(std::unique_ptr<Impl> impl);

  const std::unique_ptr<Impl> impl_;
};

}  // namespace skep::etcd

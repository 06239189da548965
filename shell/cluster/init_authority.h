#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "common/result.h"

struct evp_pkey_st;
struct x509_st;

namespace skep {

// Both as PEM text.
struct HostCredentials {
  std::string certificate;
  std::string key;
};

// The cluster's certificate authority.
class Authority {
 public:
  // Reads ca.crt and ca.key in `folder`, and first creates them if it has neither.
  static Result<Authority> Open(const std::filesystem::path& folder, const std::string& cluster_id);

  // A new key, and a certificate for it as a server and as a client. `host` is a name or an IPv4 address.
  Result<HostCredentials> Certify(const std::string& host) const;

 private:
  std::shared_ptr<x509_st> certificate_;
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace skep

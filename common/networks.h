#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/result.h"

namespace skep {

// A set of IPv4 networks.
class Networks {
 public:
  // Each is like "10.1.0.0/16", or a single address.
  static Result<Networks> Parse(std::span<const std::string> texts);

  // `host` is a.b.c.d, as PeerHost gives it.
  bool Contains(const std::string& host) const;

 private:
  struct Network {
    uint32_t address;
    uint32_t mask;
  };

  std::vector<Network> networks_;
};

}  // namespace skep

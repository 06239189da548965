#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/service.h"
#include "gateway/core/protocol.h"

namespace skep::gateway {

// Serves each of some protocols on a port of its own.
class ProtocolServer : public Service {
 public:
  // Reads the rest of `settings`: where to listen, and the ports.
  Result<void> Start(const ServiceOptions& options, ConfigSection& settings, std::span<const Protocol> protocols);

  // Of the first protocol.
  std::string address() const override { return address_; }
  Urls urls() const override { return gate_->urls(); }

 private:
  std::string address_;
  std::unique_ptr<Gate> gate_;
  std::vector<std::unique_ptr<Front>> fronts_;
};

}  // namespace skep::gateway

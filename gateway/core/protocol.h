#pragma once

#include <memory>
#include <string_view>

#include "common/result.h"
#include "common/socket.h"
#include "gateway/core/gate.h"

namespace skep::gateway {

// Serves one protocol until it is destroyed.
class Front {
 public:
  virtual ~Front() = default;
};

struct Protocol {
  std::string_view name;  // Of its URL in `skep cluster status`.
  std::string_view scheme;
  int usual_port = 0;
  // `gate` outlives the front.
  Result<std::unique_ptr<Front>> (*start)(Gate& gate, Listener listener) = nullptr;
  std::string_view port_name = {};

  // Its setting is NAME_port.
  [[nodiscard]] std::string_view PortName() const { return port_name.empty() ? name : port_name; }
};

}  // namespace skep::gateway

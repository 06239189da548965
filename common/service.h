#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/config.h"
#include "common/identity.h"
#include "common/run_record.h"

namespace skep {

// What skepd writes to its --report-fd once it serves. Anything else there is the reason that it did not start.
inline constexpr std::string_view kReadyReport = "ready";

struct ServiceOptions {
  Config config;
  Secret secret;
  std::string name;  // "namenode", "datanode-2" or "worker-1"; names its own section and its Unix socket.
  std::filesystem::path dir;
  int preferred_port = 0;  // The port of its last run, so that its address seldom changes.
  Urls last_urls;          // Of its last run too.
};

// A running server. The function that starts one returns when it serves and the namenode knows it.
// Destroying it stops it.
class Service {
 public:
  virtual ~Service() = default;
  virtual std::string address() const = 0;
  // What it serves besides its address.
  virtual Urls urls() const { return {}; }
};

}  // namespace skep

#pragma once

#include <span>
#include <string>

#include "common/result.h"

namespace skep {

// Runs the words that follow `skep cluster init`.
Result<void> RunClusterInit(std::span<const std::string> arguments);

}  // namespace skep

#pragma once

#include <span>
#include <string_view>

namespace skep::gateway::console {

struct Asset {
  std::string_view path;
  std::string_view content_type;
  std::span<const unsigned char> gzipped;
};

// The built page. page/build.ts writes the definition.
std::span<const Asset> Assets();

}  // namespace skep::gateway::console

#include "pig/script/urls.h"

#include "client/location.h"

namespace skep::pig {

Result<std::string> AbsoluteUrl(std::string_view path, std::string_view folder) {
  TRY_ASSIGN(const Location base, Location::Parse(folder));
  TRY_ASSIGN(const Location location, Location::Parse(path));
  return (location.scheme.empty() ? base : location).Prefix() + AbsolutePath(location.path, base.path);
}

}  // namespace skep::pig

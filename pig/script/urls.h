#pragma once

#include <string>
#include <string_view>

#include "common/result.h"

namespace skep::pig {

// What `path` means in the working `folder`, which is an earlier result. A path without a scheme takes the folder's.
// The result is `file:///path`, or a cluster's path with any `hdfs://host` that it had.
Result<std::string> AbsoluteUrl(std::string_view path, std::string_view folder);

}  // namespace skep::pig

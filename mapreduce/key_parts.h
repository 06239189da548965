#pragma once

#include <string_view>
#include <vector>

#include "common/result.h"
#include "mrexec/records/records.pb.h"

namespace skep::mapreduce {

// Reads options such as "-k2,2nr -k1,1". Without a -k, the one part is the whole key.
Result<std::vector<pb::KeyPart>> ParseKeyParts(std::string_view options);

}  // namespace skep::mapreduce

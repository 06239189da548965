#pragma once

#include <filesystem>

#include "common/config.h"
#include "common/result.h"

namespace skep {

// Writes core-site.xml and hive-site.xml, which point Hadoop's, Spark's and Hive's clients at this home's gateway.
Result<void> WriteClientConfig(const Config& config, const std::filesystem::path& folder);

}  // namespace skep

#pragma once

#include <cstdint>

#include "client/commands/shell.h"

namespace skep::commands {

// Of a file's whole content. This cluster derives it from stored checksums; any other file is read.
Result<uint32_t> Crc32cOf(const Item& file);

}  // namespace skep::commands

#pragma once

#include <stop_token>
#include <string>

#include "ingest/source_file.h"

namespace skep::ingest {

// Writes the file's content to `target` in UTF-8. Refuses bytes that are no character of `encoding`.
Result<void> CopyAsUtf8(const SourceFile& file, const std::string& encoding, FileSystem& fs, const Path& target,
                        const std::stop_token& stop);

}  // namespace skep::ingest

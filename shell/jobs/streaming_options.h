#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/result.h"
#include "mapreduce/protocol/streaming.pb.h"

namespace skep {

// A file or folder to ship, as the user named it: PATH or PATH#NAME.
struct FileToShip {
  std::string location;
  bool is_archive = false;
};

struct StreamingOptions {
  bool help = false;
  bool verbose = false;
  std::vector<std::string> file_systems;  // Of -fs.
  std::vector<FileToShip> files;
  pb::StreamingJob job;  // Without its files.
};

// Unlike Hadoop's, it takes -D and -files anywhere. Reads the files of -conf.
Result<StreamingOptions> ParseStreamingOptions(std::span<const std::string> arguments);

}  // namespace skep

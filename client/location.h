#pragma once

#include <string>
#include <string_view>

#include "common/path.h"
#include "common/result.h"

namespace skep {

class FileSystem;

// A path as a user writes it: `scheme://authority/path`, `scheme:/path` or just `path`.
// Nothing is percent-decoded, and `?` and `#` are ordinary characters.
struct Location {
  // kInvalidArgument if `text` is empty; kUnsupported for a scheme other than hdfs and file.
  static Result<Location> Parse(std::string_view text);

  bool IsLocal() const { return scheme == "file"; }
  // `scheme://authority`, or nothing if there is no scheme.
  std::string Prefix() const;
  // The authority as host:port, with Hadoop's usual port if it names none.
  std::string Address() const;

  std::string scheme;  // "hdfs", "file" or empty.
  std::string authority;
  std::string path;  // May be relative, and may hold glob characters.
};

// Puts a relative `path` under `folder`, then removes `.`, `..` and spare slashes by their text alone.
// `..` stops at the root.
std::string AbsolutePath(std::string_view path, std::string_view folder);

// /user/NAME
Result<Path> HomeFolder(std::string_view user);

// hdfs://host:port of the cluster's gateway, or of its namenode if it has none.
std::string ClusterUri(const FileSystem& cluster);

// Refuses, by name, a location that is local or on another cluster.
Result<void> CheckOnCluster(const FileSystem& cluster, const Location& location);

// The cluster path that a user's text means. Relative paths start at /user/NAME.
Result<Path> ResolveClusterPath(const FileSystem& cluster, std::string_view text);

// The absolute local path that a user's text means. Refuses an hdfs: location.
Result<std::string> ResolveLocalPath(std::string_view text);

}  // namespace skep

#pragma once

#include <string_view>

#include "client/commands/shell.h"

namespace skep::commands {

// What a copy keeps of its source besides the bytes.
struct Preserved {
  // The letters after cp's -p: times, owner, permissions, ACL and extended attributes. None means "top".
  static Result<Preserved> Parse(std::string_view letters);

  Result<void> Apply(const Item& source, const Item& target) const;

  bool times = false;
  bool owner = false;
  bool mode = false;
  bool acl = false;
  bool xattrs = false;
  // These two are given when the copy is created.
  bool replication = false;
  bool block_size = false;
};

}  // namespace skep::commands

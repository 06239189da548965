#pragma once

#include "client/commands/arguments.h"
#include "client/commands/shell.h"
#include "client/copy.h"

namespace skep::commands {

// The last operand of a command that copies or moves, and where in it each source goes.
class Destination {
 public:
  // Takes the last operand, or means the working folder if there is only one. A remote one may be a glob.
  static Result<Destination> TakeRemote(Shell& shell, Arguments& arguments);
  static Result<Destination> TakeLocal(Shell& shell, Arguments& arguments);

  // With `merges_folders` a source folder's entries go into it, not the folder itself.
  explicit Destination(Item item, bool merges_folders = false)
      : item_(std::move(item)), merges_folders_(merges_folders) {}

  const Item& item() const { return item_; }

  // Whether it can take this many sources.
  Result<void> Check(size_t sources, bool overwrite) const;
  // The destination itself, or if that is a folder the source's name in it. Refuses to put a folder into itself.
  Result<Item> TargetOf(const Item& source) const;

 private:
  Item item_;
  bool merges_folders_;
};

// "`source' to `target': are identical"
std::unexpected<Error> IdenticalError(const Item& source, const Item& target);

// A local link or device is written through only if the user `named` it; met on the way, it is replaced.
Placement PlacementFor(const Item& target, bool named, bool direct);

}  // namespace skep::commands

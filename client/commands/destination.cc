#include "client/commands/destination.h"

namespace skep::commands {

Result<Destination> Destination::TakeRemote(Shell& shell, Arguments& arguments) {
  const std::string pattern = arguments.operands.size() < 2 ? "." : arguments.TakeLast();
  TRY_ASSIGN(std::vector<Item> matches, shell.Expand(pattern));
  if (matches.empty()) return PathError(Code::kNotFound, pattern);
  if (matches.size() > 1) return Fail(Code::kInvalidArgument, "`{}': Too many matches", pattern);
  return Destination(std::move(matches.front()));
}

Result<Destination> Destination::TakeLocal(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(Item item, shell.ResolveLocal(arguments.operands.size() < 2 ? "." : arguments.TakeLast()));
  return Destination(std::move(item));
}

Result<void> Destination::Check(size_t sources, bool overwrite) const {
  if (item_.is_folder()) return {};
  if (sources > 1) return PathError(item_.entry ? Code::kNotADirectory : Code::kNotFound, item_.shown);
  if (!item_.entry) return RequireParent(item_);
  if (!overwrite) return PathError(Code::kAlreadyExists, item_.shown);
  return {};
}

Result<Item> Destination::TargetOf(const Item& source) const {
  Item target = item_;
  if (item_.is_folder() && source.path != "/" && !(merges_folders_ && source.is_folder())) {
    target = item_.Child(source.path.substr(source.path.rfind('/') + 1));
    TRY_ASSIGN(target.entry, target.store->Find(target.path));
  }
  if (source.is_folder() && source.store == target.store) {
    if (source.path == target.path) return IdenticalError(source, target);
    if (target.path.starts_with(ChildPath(source.path, ""))) {
      return Fail(Code::kInvalidArgument, "`{}' to `{}': is a subdirectory of itself", source.shown, target.shown);
    }
  }
  return target;
}

std::unexpected<Error> IdenticalError(const Item& source, const Item& target) {
  return Fail(Code::kInvalidArgument, "`{}' to `{}': are identical", source.shown, target.Uri());
}

Placement PlacementFor(const Item& target, bool named, bool direct) {
  if (target.entry && (target.entry->is_link || target.entry->is_special)) {
    return named ? Placement::kThrough : Placement::kStaged;
  }
  return direct ? Placement::kDirect : Placement::kStaged;
}

}  // namespace skep::commands

// getfattr and setfattr
#include "client/commands/attribute_text.h"
#include "client/commands/command.h"
#include "client/file_system.h"
#include "common/text.h"

namespace skep::commands {
namespace {

constexpr std::string_view kFeature = "extended attributes";

Result<void> Getfattr(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(std::optional<std::string> name, shell.OrMisuse(arguments.TakeValue("-n")));
  TRY_ASSIGN(const std::optional<std::string> chosen_encoding, shell.OrMisuse(arguments.TakeValue("-e")));
  const std::string encoding = ToLower(chosen_encoding.value_or("text"));
  if (encoding != "text" && encoding != "hex" && encoding != "base64") {
    return shell.Misuse("Invalid/unsupported encoding option specified: " + *chosen_encoding);
  }
  const bool recursive = arguments.TakeFlag("-R");
  const bool all = arguments.TakeFlag("-d");
  if (!all && !name) return shell.Misuse("Must specify '-n name' or '-d' option.");
  TRY(shell.OrMisuse(arguments.RequireOnePath(".")));
  if (!all) {
    TRY_ASSIGN(name, shell.OrMisuse(CanonicalXattrName(*name)));
  }

  return shell.WalkMatches(arguments.operands, recursive, [&](const Item& item) -> Result<void> {
    TRY_ASSIGN(const ClusterPath at, OnCluster(item, kFeature));
    shell.console().Line("# file: {}", item.shown);
    TRY_ASSIGN(const pb::XattrsReply reply, at.cluster.GetXattrs(at.path));
    bool found = all;
    for (const pb::Xattr& xattr : reply.xattrs()) {
      if (!all && xattr.name() != *name) continue;
      found = true;
      shell.console().Line("{}{}", xattr.name(),
                           xattr.value().empty() ? "" : "=" + EncodeXattr(xattr.value(), encoding));
    }
    if (!found) return Fail(Code::kNotFound, "At least one of the attributes provided was not found.");
    return {};
  });
}

Result<void> Setfattr(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(const std::optional<std::string> to_set, shell.OrMisuse(arguments.TakeValue("-n")));
  TRY_ASSIGN(const std::optional<std::string> text, shell.OrMisuse(arguments.TakeValue("-v")));
  TRY_ASSIGN(const std::optional<std::string> to_remove, shell.OrMisuse(arguments.TakeValue("-x")));
  if (to_set && to_remove) return shell.Misuse("Can not specify both '-n name' and '-x name' option.");
  if (!to_set && !to_remove) return shell.Misuse("Must specify '-n name' or '-x name' option.");
  TRY(shell.OrMisuse(arguments.RequireOnePath(".")));
  TRY_ASSIGN(const std::string name, shell.OrMisuse(CanonicalXattrName(to_set ? *to_set : *to_remove)));
  TRY_ASSIGN(const std::string value, DecodeXattr(text.value_or("")));
  return shell.ForEachMatch(arguments.operands, [&](const Item& item) -> Result<void> {
    TRY_ASSIGN(const ClusterPath at, OnCluster(item, kFeature));
    return at.cluster.ChangeXattr(at.path, name, to_set ? std::optional<std::string_view>(value) : std::nullopt);
  });
}

}  // namespace

Commands XattrCommands() {
  return {{"getfattr",
           "[-R] {-n name | -d} [-e en] <path>",
           "Shows one extended attribute (-n), or all of them (-d).\n"
           "-e  As text in quotes (the default), hex after 0x, or base64 after 0s.\n"
           "-R  Everything below, too.",
           {.dashed_operands = true},
           Getfattr},
          {"setfattr",
           "{-n name [-v value] | -x name} <path>",
           "Sets an extended attribute such as user.origin (-n), or removes it (-x).\n"
           "-v  Text, text in quotes, hex after 0x, or base64 after 0s.",
           {.dashed_operands = true},
           Setfattr}};
}

}  // namespace skep::commands

// getfacl and setfacl
#include <algorithm>
#include <array>

#include "client/commands/attribute_text.h"
#include "client/commands/command.h"
#include "client/commands/formatting.h"
#include "client/file_system.h"

namespace skep::commands {
namespace {

void PrintEntries(const pb::AclReply& acl, Console& console) {
  std::array<uint32_t, 2> masks = {7, 7};  // Of the access ACL and the default one.
  for (const pb::AclEntry& entry : acl.entries()) {
    if (entry.kind() == pb::AclEntry::MASK) masks[entry.is_default()] = entry.permissions();
  }
  for (const pb::AclEntry& entry : acl.entries()) {
    const bool masked = !entry.name().empty() || entry.kind() == pb::AclEntry::GROUP;
    const uint32_t effective = entry.permissions() & (masked ? masks[entry.is_default()] : 7);
    console.Line("{}{}", FormatAclEntry(entry),
                 effective != entry.permissions() ? "\t#effective:" + FormatAccess(effective) : "");
  }
}

Result<void> Getfacl(Shell& shell, Arguments& arguments) {
  TRY(shell.OrMisuse(arguments.RequireOnePath()));
  Console& console = shell.console();
  return shell.WalkMatches(arguments.operands, arguments.Has("R"), [&](const Item& item) -> Result<void> {
    const Entry& entry = *item.entry;
    console.Line("# file: {}\n# owner: {}\n# group: {}", item.shown, entry.owner, entry.group);
    if ((entry.mode & 01000) != 0) console.Line("# flags: --{}", FormatMode(entry.mode).back());
    if (entry.has_acl) {
      TRY_ASSIGN(const ClusterPath at, OnCluster(item, "ACLs"));
      TRY_ASSIGN(const pb::AclReply acl, at.cluster.GetAcl(at.path));
      PrintEntries(acl, console);
    } else {
      console.Line("user::{}\ngroup::{}\nother::{}", FormatAccess(entry.mode >> 6), FormatAccess(entry.mode >> 3),
                   FormatAccess(entry.mode));
    }
    console.Print("\n");
    return {};
  });
}

Result<std::vector<pb::AclEntry>> TakeSpec(Arguments& arguments, bool with_permissions) {
  if (arguments.operands.empty()) return Fail(Code::kInvalidArgument, "Missing arguments: <acl_spec> <path>");
  if (arguments.operands.size() == 1) return Fail(Code::kInvalidArgument, "Missing either <acl_spec> or <path>");
  return ParseAclSpec(arguments.TakeFirst(), with_permissions);
}

Result<pb::ChangeAclOp::Action> ChosenAction(const Arguments& arguments) {
  using Op = pb::ChangeAclOp;
  const std::array<std::pair<std::string, Op::Action>, 5> actions = {
      {{"b", Op::REMOVE_ALL}, {"k", Op::REMOVE_DEFAULT}, {"m", Op::MODIFY}, {"x", Op::REMOVE}, {"-set", Op::SET}}};
  std::optional<Op::Action> chosen;
  for (const auto& [flag, action] : actions) {
    if (!arguments.Has(flag)) continue;
    if (chosen) return Fail(Code::kInvalidArgument, "Specified flags contains both remove and modify flags");
    chosen = action;
  }
  if (!chosen) return Fail(Code::kInvalidArgument, "Expected one of -b, -k, -m, -x or --set options");
  return *chosen;
}

Result<void> Setfacl(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(const pb::ChangeAclOp::Action action, shell.OrMisuse(ChosenAction(arguments)));
  const bool has_spec = !arguments.Has("b") && !arguments.Has("k");
  std::vector<pb::AclEntry> entries;
  if (has_spec) {
    TRY_ASSIGN(entries, shell.OrMisuse(TakeSpec(arguments, action != pb::ChangeAclOp::REMOVE)));
  }
  TRY(shell.OrMisuse(arguments.RequireOnePath()));

  // One recursive command serves a whole tree: its files take the entries that are not defaults.
  const bool recursive = arguments.Has("R");
  std::vector<pb::AclEntry> for_files = entries;
  if (recursive) std::erase_if(for_files, [](const pb::AclEntry& entry) { return entry.is_default(); });
  return shell.WalkMatches(arguments.operands, recursive, [&](const Item& item) -> Result<void> {
    TRY_ASSIGN(const ClusterPath at, OnCluster(item, "ACLs"));
    const std::vector<pb::AclEntry>& chosen = item.is_folder() ? entries : for_files;
    if (has_spec && chosen.empty()) return {};
    return at.cluster.ChangeAcl(at.path, action, chosen);
  });
}

}  // namespace

Commands AclCommands() {
  return {{"getfacl",
           "[-R] <path>",
           "Shows the access control list, and a folder's default one.\n-R  Everything below, too.",
           {.flags = "R"},
           Getfacl},
          {"setfacl",
           "[-R] [{-b|-k} {-m|-x <acl_spec>} <path>]|[--set <acl_spec> <path>]",
           "Changes the access control list. A spec is entries such as user:alice:rw-,default:group:etl:r-x\n"
           "-m     Add or change these entries.\n"
           "-x     Remove these entries, named without permissions.\n"
           "--set  Replace the list; it needs user::, group:: and other:: entries.\n"
           "-k     Remove the default entries.\n"
           "-b     Remove all but the three entries of the mode.\n"
           "-R     Everything below, too.",
           {.flags = "R b k m x -set"},
           Setfacl}};
}

}  // namespace skep::commands

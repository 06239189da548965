// distcp: cp with Hadoop's other set of options, which can resume a copy
#include <algorithm>
#include <set>

#include "client/commands/command.h"
#include "client/commands/tree_copier.h"

namespace skep::commands {
namespace {

constexpr std::string_view kDistcpHelp =
    R"(Usage: skep distcp [-update [-skipcrccheck] | -overwrite] [-p[rbugpaxt]] [-m N] [-direct] SOURCE... TARGET

Copies files and folders, such as those of another HDFS, and verifies their checksums. Files that exist are skipped.

  -update        Copy the contents of source folders, and replace the files that differ
  -skipcrccheck  With -update, compare only lengths
  -overwrite     Copy the contents of source folders, and replace every file
  -p             Keep replication (r), block size (b), owner and group (ug), mode (p), ACL (a), extended
                 attributes (x) or times (t); alone, -prbugpt
  -m N           Files to copy at once; 16 by default
  -direct        Write under the final name from the start

Example:
  skep distcp -update -pugpt hdfs://old:8020/user/hive/warehouse /user/hive/warehouse)";

Result<void> ParsePreserved(std::string_view given, CopyOptions& options) {
  const std::string_view letters = given.empty() ? "rbugpt" : given;
  if (const size_t bad = letters.find_first_not_of("rbugpaxt"); bad != std::string_view::npos) {
    return Fail(Code::kInvalidArgument, "-p{} is not supported", letters[bad]);
  }
  if (letters.contains('u') != letters.contains('g')) return Fail(Code::kInvalidArgument, "-p takes u and g together");
  options.preserved = {.times = letters.contains('t'),
                       .owner = letters.contains('u'),
                       .mode = letters.contains('p') || letters.contains('a'),
                       .acl = letters.contains('a'),
                       .xattrs = letters.contains('x'),
                       .replication = letters.contains('r'),
                       .block_size = letters.contains('b')};
  return {};
}

Result<CopyOptions> ParseDistcpOptions(const Settings& settings, const Arguments& arguments) {
  const bool update = arguments.Has("update");
  const bool overwrite = arguments.Has("overwrite");
  if (update && overwrite) return Fail(Code::kInvalidArgument, "-update and -overwrite exclude each other");
  if (arguments.Has("skipcrccheck") && !update) return Fail(Code::kInvalidArgument, "-skipcrccheck needs -update");
  CopyOptions options{.file = settings.file(), .overwrite = true, .direct = arguments.Has("direct")};
  if (update) {
    options.skip = arguments.Has("skipcrccheck") ? Skip::kSameLength : Skip::kSameContent;
  } else if (!overwrite) {
    options.skip = Skip::kExisting;
  }
  if (const auto letters = arguments.Value("p")) TRY(ParsePreserved(*letters, options));
  if (const auto text = arguments.Value("m")) {
    TRY_ASSIGN(const int64_t threads, ParseNumber(*text));
    options.threads = std::clamp<int64_t>(threads, 1, kMaxCopyThreads);
  }
  return options;
}

// Otherwise one source's file would silently take the place of another's.
Result<void> RequireDistinctNames(std::span<const Item> sources, bool merges) {
  if (sources.size() == 1) return {};
  std::set<std::string> names;
  const auto add = [&](const Entry& entry) -> Result<void> {
    if (names.emplace(entry.name()).second) return {};
    return Fail(Code::kAlreadyExists, "`{}': Another source has this name too", entry.path);
  };
  for (const Item& source : sources) {
    TRY(merges && source.is_folder() ? source.store->ForEachEntry(source.path, add) : add(*source.entry));
  }
  return {};
}

Result<void> Distcp(Shell& shell, Arguments& arguments) {
  if (arguments.Has("-help") || arguments.Has("h")) {
    shell.console().Line("{}", kDistcpHelp);
    return {};
  }
  if (arguments.operands.size() < 2) return shell.Misuse("expected a source and a target");
  TRY_ASSIGN(const CopyOptions options, shell.OrMisuse(ParseDistcpOptions(shell.settings(), arguments)));
  const std::string text = arguments.TakeLast();
  TRY_ASSIGN(const std::vector<Item> sources, shell.ExpandAll(arguments.operands));
  shell.ForEach(sources, [](const Item&) { return Result<void>(); });
  if (shell.exit_code() != 0) return {};
  TRY_ASSIGN(Item target, shell.Resolve(text));
  if (!target.entry) {
    const std::string folder = sources.size() > 1 ? target.path : ParentPath(target.path);
    TRY(target.store->MakeFolders(folder, shell.settings().folder_mode()));
    TRY_ASSIGN(target, shell.Resolve(text));
  }
  const bool merges = options.skip != Skip::kExisting;
  const Destination destination(std::move(target), merges);
  TRY(destination.Check(sources.size(), true));
  TRY(RequireDistinctNames(sources, merges));
  TreeCopier(shell, destination, options).CopyAll(sources);
  return {};
}

}  // namespace

const Command& DistcpCommand() {
  static constexpr Command kCommand{
      .name = "distcp",
      .help = kDistcpHelp,
      .syntax = {.flags = "update overwrite skipcrccheck direct -help h", .with_value = "m", .with_suffix = "p"},
      .run = Distcp};
  return kCommand;
}

}  // namespace skep::commands

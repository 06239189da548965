// put, get, cp and mv, and their other names
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "client/commands/command.h"
#include "client/commands/destination.h"
#include "client/commands/tree_copier.h"

namespace skep::commands {
namespace {

Result<CopyOptions> ParseOptions(const Settings& settings, const Arguments& arguments) {
  CopyOptions options{.file = settings.file(),
                      .overwrite = arguments.Has("f"),
                      .direct = arguments.Has("d"),
                      .write_crc_files = arguments.Has("crc")};
  if (arguments.Has("l")) options.file.replication = 1;
  if (const auto letters = arguments.Value("p")) {
    TRY_ASSIGN(options.preserved, Preserved::Parse(*letters));
  }
  if (const auto text = arguments.Value("t")) {
    TRY_ASSIGN(const int64_t threads, ParseNumber(*text));
    options.threads = std::clamp<int64_t>(threads, 1, kMaxCopyThreads);
  }
  if (const auto text = arguments.Value("q")) {
    TRY_ASSIGN(const int64_t size, ParseNumber(*text));
    if (size > 0) options.queue_size = size;
  }
  return options;
}

// Hadoop reads a local source as a URI, so scripts write a space in one as %20. The name as it stands comes first.
Result<Item> ResolveSource(Shell& shell, const std::string& text) {
  TRY_ASSIGN(Item literal, shell.ResolveLocal(text));
  if (literal.entry || !text.contains("%20")) return literal;
  return shell.ResolveLocal(absl::StrReplaceAll(text, {{"%20", " "}}));
}

Result<void> Upload(Shell& shell, Arguments& arguments, bool remove_sources) {
  TRY_ASSIGN(CopyOptions options, shell.OrMisuse(ParseOptions(shell.settings(), arguments)));
  options.remove_sources = remove_sources;
  TRY_ASSIGN(const Destination destination, Destination::TakeRemote(shell, arguments));
  // The user's own shell has expanded these.
  std::vector<Item> sources;
  for (const std::string& text : arguments.operands) {
    Result<Item> source = ResolveSource(shell, text);
    if (!source && shell.stopped()) return std::unexpected(source.error());
    shell.Report(source.transform([&](Item& item) { sources.push_back(std::move(item)); }));
  }
  TRY(destination.Check(arguments.operands.size(), options.overwrite));
  TreeCopier copier(shell, destination, options);
  if (sources.size() == 1 && sources.front().shown == "-") return copier.CopyInput(sources.front());
  copier.CopyAll(sources);
  return {};
}

Result<void> Put(Shell& shell, Arguments& arguments) { return Upload(shell, arguments, false); }

Result<void> MoveFromLocal(Shell& shell, Arguments& arguments) { return Upload(shell, arguments, true); }

Result<void> CopyMatches(Shell& shell, Arguments& arguments, Result<Destination> (*take)(Shell&, Arguments&)) {
  TRY_ASSIGN(const CopyOptions options, shell.OrMisuse(ParseOptions(shell.settings(), arguments)));
  TRY_ASSIGN(const Destination destination, take(shell, arguments));
  TRY_ASSIGN(const std::vector<Item> sources, shell.ExpandAll(arguments.operands));
  TRY(destination.Check(sources.size(), options.overwrite));
  TreeCopier(shell, destination, options).CopyAll(sources);
  return {};
}

Result<void> Get(Shell& shell, Arguments& arguments) { return CopyMatches(shell, arguments, Destination::TakeLocal); }

Result<void> Cp(Shell& shell, Arguments& arguments) { return CopyMatches(shell, arguments, Destination::TakeRemote); }

Result<void> Mv(Shell& shell, Arguments& arguments) {
  TRY_ASSIGN(const Destination destination, Destination::TakeRemote(shell, arguments));
  TRY_ASSIGN(const std::vector<Item> sources, shell.ExpandAll(arguments.operands));
  TRY(destination.Check(sources.size(), false));
  shell.ForEach(sources, [&](const Item& source) -> Result<void> {
    TRY_ASSIGN(const Item target, destination.TargetOf(source));
    if (source.store != target.store) {
      return Fail(Code::kInvalidArgument, "`{}': Does not match target filesystem", source.shown);
    }
    if (target.entry) return PathError(Code::kAlreadyExists, target.shown);
    return source.store->Rename(source.path, target.path, false);
  });
  return {};
}

}  // namespace

Commands CopyCommands() {
  constexpr Syntax kPut{.min_operands = 1, .flags = "f p l d", .with_value = "t q"};
  constexpr Syntax kGet{.min_operands = 1, .flags = "f p crc ignoreCrc", .with_value = "t q"};
  constexpr std::string_view kPutSynopsis =
      "[-f] [-p] [-l] [-d] [-t <thread count>] [-q <thread pool queue size>] <localsrc> ... <dst>";
  constexpr std::string_view kGetSynopsis =
      "[-f] [-p] [-crc] [-ignoreCrc] [-t <thread count>] [-q <thread pool queue size>] <src> ... <localdst>";
  return {{"put", kPutSynopsis,
           "Copies local files and folders, or standard input (-), to the cluster; into <dst> if that is a folder.\n"
           "A file is named <dst>._COPYING_ until it is whole.\n"
           "-f  Replace files that exist.\n"
           "-p  Keep times, owner, group and mode.\n"
           "-l  Keep one replica.\n"
           "-d  Write under the final name from the start.\n"
           "-t  Files to copy at once; 16 by default.\n"
           "-q  Files that may wait their turn; 1024 by default.",
           kPut, Put},
          {"copyFromLocal", kPutSynopsis, "The same as -put.", kPut, Put},
          {"moveFromLocal",
           "[-f] [-p] [-l] [-d] <localsrc> ... <dst>",
           "As -put, and deletes each source once its copy is on disk.",
           {.min_operands = 1, .flags = "f p l d"},
           MoveFromLocal},
          {"get", kGetSynopsis,
           "Copies files and folders to this machine; by default, to the working folder. -f, -p, -t and -q are as for "
           "-put.\n"
           "Checksums are verified, with or without -ignoreCrc.\n"
           "-crc  Also write .NAME.crc files, which Hadoop's local file system checks.",
           kGet, Get},
          {"copyToLocal", kGetSynopsis, "The same as -get.", kGet, Get},
          {"cp",
           "[-f] [-p | -p[topax]] [-d] [-t <thread count>] [-q <thread pool queue size>] <src> ... <dst>",
           "Copies files and folders; into <dst> if that is a folder. -f, -d, -t and -q are as for -put.\n"
           "-p  Keep the times (t), owner and group (o), mode (p), ACL (a) or extended attributes (x); alone, -ptop.",
           {.min_operands = 2, .flags = "f d", .with_value = "t q", .with_suffix = "p"},
           Cp},
          {"mv",
           "<src> ... <dst>",
           "Renames, or moves into <dst> if that is a folder. Never replaces anything.",
           {.min_operands = 2},
           Mv}};
}

}  // namespace skep::commands

#include "fuse/options.h"

#include <algorithm>

#include "common/text.h"

namespace skep::fuse {
namespace {

constexpr int64_t kMinBufferBytes = 1 << 20;

std::unexpected<Error> Misuse(std::string_view problem) {
  return Fail(Code::kInvalidArgument, "{}; see `skep mount --help`", problem);
}

// `setting` is as it would follow -o.
Result<void> Apply(std::string_view setting, MountOptions& options) {
  std::string name(setting);
  std::ranges::replace(name, '-', '_');
  if (constexpr std::string_view kSubtree = "subtree="; setting.starts_with(kSubtree)) {
    TRY_ASSIGN(options.subtree, Path::Parse(setting.substr(kSubtree.size())));
  } else if (name == "ro" || name == "rw" || name == "read_only") {
    options.read_only = name != "rw";
  } else if (name == "allow_other") {
    options.allow_other = true;
  } else if (name == "foreground") {
    options.foreground = true;
  } else {
    return Misuse(Format("unknown option '{}'", setting));
  }
  return {};
}

}  // namespace

Result<MountOptions> MountOptions::Parse(std::span<const std::string> arguments, ConfigSection section) {
  MountOptions options;
  options.buffer_bytes = section.Size("buffer", options.buffer_bytes, kMinBufferBytes);
  options.merge_after = section.Duration("merge_after", options.merge_after);
  TRY(section.Finish());
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string_view word = *next;
    if ((word == "-o" || word == "--subtree") && ++next == arguments.end()) {
      return Misuse(Format("{} needs a value", word));
    }
    if (word == "-o") {
      for (const std::string_view setting : Split(*next, ',')) TRY(Apply(setting, options));
    } else if (word == "--subtree") {
      TRY(Apply("subtree=" + *next, options));
    } else if (word == "-f" || word == "-r") {
      TRY(Apply(word == "-f" ? "foreground" : "ro", options));
    } else if (word.starts_with('-')) {
      TRY(Apply(word.substr(word.starts_with("--") ? 2 : 0), options));
    } else if (options.folder.empty()) {
      options.folder = word;
    } else {
      return Misuse(Format("unexpected argument '{}'", word));
    }
  }
  if (options.folder.empty()) return Misuse("expected a folder to mount on");
  return options;
}

}  // namespace skep::fuse

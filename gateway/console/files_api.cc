// What the Files page needs beyond WebHDFS.
#include <absl/strings/escaping.h>

#include "client/commands/decompress.h"
#include "client/commands/formatting.h"
#include "client/trash.h"
#include "gateway/console/api.h"

namespace skep::gateway::console {
namespace {

constexpr uint32_t kFolderPageEntries = 100;
constexpr size_t kPreviewBytes = 32 << 10;

Json EntryJson(const pb::FileStatus& status) {
  Json entry = {{"name", status.name()},
                {"folder", status.is_folder()},
                {"link", status.link_target()},
                {"mode", commands::FormatMode(status.mode())},
                {"owner", status.owner()},
                {"group", status.group()},
                {"modified", status.modify_time() / 1'000'000},
                {"replication", status.replication()}};
  // A folder's totals are hidden from those who may not see all of it.
  if (!status.is_folder() || status.has_usage())
    entry["size"] = status.is_folder() ? status.usage().bytes() : status.length();
  return entry;
}

// Sorts before every name that starts with `prefix`, and after all smaller names.
std::string JustBefore(std::string prefix) {
  if (prefix.empty()) return prefix;
  --prefix.back();
  return prefix.append(Path::kMaxNameBytes, '\xff');
}

class PreviewSink final : public Sink {
 public:
  Result<void> Write(std::string_view more) override {
    cut = bytes.size() + more.size() > kPreviewBytes;
    bytes += more.substr(0, kPreviewBytes - bytes.size());
    if (cut) return Fail(Code::kCancelled, "the preview is full");
    return {};
  }

  std::string bytes;
  bool cut = false;
};

}  // namespace

Result<Response> ShowFolder(const Call& call) {
  TRY_ASSIGN(const Path path, call.path());
  const std::string prefix = call.request.Find("prefix").value_or("");
  // In Base64, since a name need not be UTF-8.
  std::string after;
  if (!absl::Base64Unescape(call.request.Find("after").value_or(""), &after)) after.clear();
  pb::ListRequest request;
  request.add_paths(path.str());
  request.set_start_after(after.empty() ? JustBefore(prefix) : after);
  request.set_limit(kFolderPageEntries + 1);  // The folder itself counts.
  TRY_ASSIGN(const pb::ListReply reply, call.files.Call(nn::kList, request));
  const pb::FolderListing& listing = reply.listings(0);
  if (!listing.has_status()) return Fail(Code::kNotFound, "{} does not exist", path);

  Json folder = {{"self", EntryJson(listing.status())}, {"entries", Json::array()}};
  for (const pb::FileStatus& entry : listing.entries()) {
    if (entry.name().starts_with(prefix)) folder["entries"].push_back(EntryJson(entry));
  }
  if (listing.more() && listing.entries().rbegin()->name().starts_with(prefix)) {
    folder["next"] = absl::Base64Escape(listing.entries().rbegin()->name());
  }
  if (listing.status().is_folder()) {
    if (const Result<Summary> all = MakeClusterStore(call.files)->Summarize(path.str())) {
      folder["totals"] = {{"files", all->files}, {"folders", all->folders - 1}, {"bytes", all->bytes}};
    }
  }
  return JsonResponse(folder);
}

Result<Response> PreviewFile(const Call& call) {
  TRY_ASSIGN(const Path path, call.path());
  const std::unique_ptr<Store> store = MakeClusterStore(call.files);
  TRY_ASSIGN(const std::unique_ptr<FileSource> file, store->Open(path.str()));
  PreviewSink preview;
  const Result<void> read = commands::Decompress(*file, path.name(), preview);
  if (HasCode(read, Code::kUnsupported)) return JsonResponse({{"unreadable", read.error().message}});
  if (!preview.cut) TRY(read);
  return JsonResponse({{"base64", absl::Base64Escape(preview.bytes)}, {"cut", preview.cut}});
}

Result<Response> MoveToTrash(const Call& call) {
  TRY_ASSIGN(const Path path, call.path());
  TRY_ASSIGN(const Path place, PrepareTrashPath(call.files, path));
  TRY(call.files.Rename(path, place));
  return JsonResponse({{"path", place.str()}});
}

}  // namespace skep::gateway::console

#include "shell/jobs/shipping.h"

#include <map>

#include "client/copy.h"
#include "client/file_system.h"
#include "client/glob.h"
#include "client/location.h"

namespace skep {
namespace {

constexpr int kMaxShippedFiles = 10'000;

class Shipper {
 public:
  Shipper(FileSystem& fs, const Path& uploads, pb::StreamingJob& job) : fs_(fs), uploads_(uploads), job_(job) {}

  Result<void> Add(const FileToShip& file) {
    const size_t mark = file.location.rfind('#');
    const std::string text = file.location.substr(0, mark);
    const bool local = !text.starts_with("hdfs:");
    Store& store = local ? *local_ : *cluster_;
    TRY_ASSIGN(const std::string pattern, local ? ResolveLocalPath(text) : ClusterPath(text));
    const Result<Entry> exact = store.Stat(pattern);
    TRY_ASSIGN(const std::vector<Entry> matches, exact ? std::vector{*exact} : Glob(store, pattern));
    if (matches.empty()) return Fail(Code::kNotFound, "File {} does not exist", text);
    for (const Entry& match : matches) {
      const std::string name(mark == std::string::npos ? match.name() : file.location.substr(mark + 1));
      const auto [known, added] = sources_.emplace(name, match.path);
      if (!added && known->second == match.path) continue;
      if (!added) return Fail(Code::kInvalidArgument, "{} and {} would both be {}", known->second, match.path, name);
      TRY(AddTree(store, match, name, file.is_archive && !match.is_folder));
      UseShippedName(text, name);
    }
    return {};
  }

  Result<void> Upload() {
    for (const FileCopy& copy : copies_) TRY(cluster_->MakeFolders(ParentPath(copy.target), std::nullopt));
    return CopyFiles(*local_, *cluster_, copies_);
  }

 private:
  Result<std::string> ClusterPath(std::string_view text) const {
    return ResolveClusterPath(fs_, text).transform([](const Path& path) { return std::string(path.str()); });
  }

  Result<void> AddTree(Store& store, const Entry& entry, const std::string& name, bool is_archive) {
    if (entry.is_folder) {
      return store.ForEachEntry(entry.path, [&](const Entry& child) {
        return child.is_special ? Result<void>() : AddTree(store, child, ChildPath(name, child.name()), false);
      });
    }
    if (job_.files_size() == kMaxShippedFiles) {
      return Fail(Code::kLimitExceeded, "a job may ship {} files; pack them, and use -archives", kMaxShippedFiles);
    }
    pb::StreamingJob::File& file = *job_.add_files();
    file.set_name(name);
    file.set_is_archive(is_archive);
    file.set_path(entry.path);
    if (store.cluster() != nullptr) return {};
    // An archive's own name says how to unpack it.
    file.set_path(is_archive ? Format("{}/{}/{}", uploads_, job_.files_size(), entry.name())
                             : Format("{}/files/{}", uploads_, job_.files_size()));
    copies_.push_back({entry.path, file.path()});
    return {};
  }

  // In `-file bin/map.py -mapper bin/map.py`, the path means nothing on a worker.
  void UseShippedName(const std::string& path, const std::string& name) {
    for (std::string* command : {job_.mutable_mapper(), job_.mutable_combiner(), job_.mutable_reducer()}) {
      std::string spaced = Format(" {} ", *command);
      const size_t at = spaced.find(Format(" {} ", path));
      if (at != std::string::npos) command->replace(at, path.size(), name);
    }
  }

  FileSystem& fs_;
  const Path& uploads_;
  pb::StreamingJob& job_;
  const std::unique_ptr<Store> local_ = MakeLocalStore();
  const std::unique_ptr<Store> cluster_ = MakeClusterStore(fs_);
  std::map<std::string, std::string> sources_;  // By name in a task's folder.
  std::vector<FileCopy> copies_;
};

}  // namespace

Result<void> ShipFiles(std::span<const FileToShip> files, FileSystem& fs, const Path& uploads, pb::StreamingJob& job) {
  Shipper shipper(fs, uploads, job);
  for (const FileToShip& file : files) TRY(shipper.Add(file));
  return shipper.Upload();
}

}  // namespace skep

// Operations that add, move and remove names.
#include "common/text.h"
#include "gateway/webhdfs/operation.h"

namespace skep::gateway::webhdfs {
namespace {

Result<Response> Mkdirs(const Call& call) {
  TRY_ASSIGN(const std::optional<uint32_t> mode, call.Permission());
  TRY(call.files->Mkdir(call.path, {.mode = mode}));
  return Boolean(true);
}

Result<Response> CreateSymlink(const Call& call) {
  TRY_ASSIGN(const std::string target, call.request.Text("destination"));
  TRY_ASSIGN(const bool make_parents, call.request.Flag("createparent"));
  if (make_parents) TRY(call.files->Mkdir(call.path.Parent()));
  pb::Transaction transaction;
  pb::MakeNodeOp& link = *transaction.add_ops()->mutable_make_node();
  link.set_path(call.path.str());
  link.set_kind(pb::SYMLINK);
  link.set_link_target(target);
  TRY(call.files->Commit(transaction));
  return NoContent();
}

// Without `renameoptions` it moves into a folder that exists, and answers most failures with a plain false.
Result<Response> Rename(const Call& call) {
  TRY_ASSIGN(Path to, call.PathParameter("destination"));
  if (const std::string options = ToUpper(call.request.Find("renameoptions").value_or("")); !options.empty()) {
    for (const std::string_view option : Split(options, ',')) {
      if (option != "NONE" && option != "OVERWRITE" && option != "TO_TRASH") {
        return Fail(Code::kInvalidArgument, "Invalid value for parameter \"renameoptions\": \"{}\"", option);
      }
    }
    return call.files->Rename(call.path, to, options.contains("OVERWRITE")).transform(NoContent);
  }
  if (call.path.is_root()) return Boolean(false);
  if (const Result<pb::FileStatus> target = call.files->Stat(to); target && target->is_folder()) {
    TRY_ASSIGN(to, to.Child(call.path.name()));
  }
  if (to == call.path) return Boolean(call.files->StatName(to).has_value());
  const Result<void> renamed = call.files->Rename(call.path, to);
  for (const Code code : {Code::kNotFound, Code::kAlreadyExists, Code::kNotADirectory, Code::kInvalidArgument}) {
    if (HasCode(renamed, code)) return Boolean(false);
  }
  TRY(renamed);
  return Boolean(true);
}

Result<Response> Delete(const Call& call) {
  TRY_ASSIGN(const bool recursive, call.request.Flag("recursive"));
  if (call.path.is_root()) return Boolean(false);
  const Result<void> deleted = call.files->Delete(call.path, recursive);
  if (HasCode(deleted, Code::kNotFound) || HasCode(deleted, Code::kNotADirectory)) return Boolean(false);
  TRY(deleted);
  return Boolean(true);
}

}  // namespace

Operations NameOperations() {
  return {{"PUT", "MKDIRS", Mkdirs},
          {"PUT", "CREATESYMLINK", CreateSymlink},
          {"PUT", "RENAME", Rename},
          {"DELETE", "DELETE", Delete}};
}

}  // namespace skep::gateway::webhdfs

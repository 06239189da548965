#include "namenode/ha/checkpoints.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/fault.h"
#include "common/files.h"
#include "common/namenode_methods.h"
#include "namenode/ha/journal.pb.h"
#include "namenode/handlers.h"

namespace skep::namenode {
namespace {

constexpr rpc::Method<pb::Empty, pb::CheckpointFiles> kOpenCheckpoint{"OpenCheckpoint"};
constexpr rpc::Method<pb::CheckpointRange, pb::CheckpointBytes> kReadCheckpoint{"ReadCheckpoint"};
constexpr size_t kCheckpointPieceBytes = 4 << 20;

void RemoveTree(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

std::filesystem::path CheckpointsOf(const DataFolder& data) { return data.dir.path() / "checkpoints"; }

std::filesystem::path CheckpointOf(const DataFolder& data, const rpc::Peer& peer) {
  return CheckpointsOf(data) / std::to_string(peer.connection_id);
}

Result<std::filesystem::path> FileIn(const std::filesystem::path& folder, const std::string& name) {
  if (name.contains('/')) return Fail(Code::kInvalidArgument, "{} is not a file of a checkpoint", name);
  return folder / name;
}

Result<pb::CheckpointFiles> MakeCheckpoint(Store& store, const std::filesystem::path& checkpoint) {
  TRY(MakeFolders(checkpoint.parent_path()));
  TRY(store.Checkpoint(checkpoint));
  TRY_ASSIGN(const std::vector<std::string> names, ListFolder(checkpoint));
  pb::CheckpointFiles reply;
  for (const std::string& name : names) {
    std::error_code error;
    pb::CheckpointFiles::File& file = *reply.add_files();
    file.set_name(name);
    file.set_size(std::filesystem::file_size(checkpoint / name, error));
    if (error) return ErrnoError(error.value(), name);
  }
  return reply;
}

Result<pb::CheckpointBytes> ReadPiece(const std::filesystem::path& checkpoint, const pb::CheckpointRange& range) {
  TRY_ASSIGN(const std::filesystem::path path, FileIn(checkpoint, range.name()));
  TRY_ASSIGN(const Fd file, OpenFile(path, O_RDONLY));
  pb::CheckpointBytes reply;
  std::string& data = *reply.mutable_data();
  data.resize(kCheckpointPieceBytes);
  TRY_ASSIGN(const size_t size, ReadFullAt(file.get(), data, static_cast<int64_t>(range.offset())));
  data.resize(size);
  return reply;
}

Result<void> FetchFile(rpc::Channel& active, const pb::CheckpointFiles::File& file,
                       const std::filesystem::path& folder) {
  TRY_ASSIGN(const std::filesystem::path path, FileIn(folder, file.name()));
  TRY_ASSIGN(const Fd copy, OpenFile(path, O_WRONLY | O_CREAT | O_EXCL));
  pb::CheckpointRange range;
  range.set_name(file.name());
  while (range.offset() < file.size()) {
    TRY_ASSIGN(const pb::CheckpointBytes piece, active.Call(kReadCheckpoint, range));
    if (piece.data().empty()) return Fail(Code::kCorrupt, "the checkpoint's {} ends early", file.name());
    TRY(WithContext(WriteAll(copy.get(), piece.data()), path.native()));
    range.set_offset(range.offset() + piece.data().size());
  }
  if (::fdatasync(copy.get()) != 0) return FailErrno("sync {}", path.native());
  return FaultPoint("namenode.checkpoint_file");
}

}  // namespace

void HandleCheckpoints(rpc::Server& server, const DataFolder& data) {
  RemoveTree(CheckpointsOf(data));
  server.Handle(kOpenCheckpoint, [&data](const rpc::CallContext& call, const pb::Empty&) {
    const std::filesystem::path checkpoint = CheckpointOf(data, *call.peer);
    auto files = RequireService(call.identity()).and_then([&] { return MakeCheckpoint(*data.store, checkpoint); });
    if (call.peer->gone) RemoveTree(checkpoint);
    return files;
  });
  server.Handle(kReadCheckpoint, [&data](const rpc::CallContext& call, const pb::CheckpointRange& range) {
    return RequireService(call.identity()).and_then([&] { return ReadPiece(CheckpointOf(data, *call.peer), range); });
  });
  server.OnDisconnect([&data](const rpc::Peer& peer) {
    if (peer.identity.service) RemoveTree(CheckpointOf(data, peer));
  });
}

Result<void> FetchCheckpoint(const rpc::Endpoint& active, const std::filesystem::path& folder,
                             const std::stop_token& stop) {
  RemoveTree(folder);
  TRY(MakeFolders(folder));
  rpc::Channel channel([&] { return active; }, {.retry_for = {}});
  const std::stop_callback cancel(stop, [&] { channel.Close(); });
  TRY_ASSIGN(const pb::CheckpointFiles checkpoint, channel.Call(kOpenCheckpoint, pb::Empty()));
  for (const pb::CheckpointFiles::File& file : checkpoint.files()) TRY(FetchFile(channel, file, folder));
  return SyncFolder(folder);
}

}  // namespace skep::namenode

// What the benchmarks of a namenode with played datanodes share.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdio>
#include <functional>
#include <thread>

#include "client/file_system.h"
#include "common/files.h"
#include "common/run_record.h"
#include "common/text.h"

namespace skep::bench {

using Clock = std::chrono::steady_clock;

inline const std::string kNamenode = "namenode";

inline void Print(std::string_view name, double value) {
  std::puts(Format("{:<32} {:>12.3f}", name, value).c_str());
  std::fflush(stdout);
}

inline Result<double> Seconds(const std::function<Result<void>()>& work) {
  const auto start = Clock::now();
  TRY(work());
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline Result<void> PrintMilliseconds(std::string_view name, const std::function<Result<void>()>& work) {
  TRY_ASSIGN(const double seconds, Seconds(work));
  Print(Format("{}_ms", name), seconds * 1000);
  return {};
}

inline Result<void> PrintRate(std::string_view name, size_t count, const std::function<Result<void>()>& work) {
  TRY_ASSIGN(const double seconds, Seconds(work));
  Print(Format("{}_per_s", name), static_cast<double>(count) / seconds);
  return {};
}

inline Path At(std::string_view text) { return *Path::Parse(text); }

inline Result<pid_t> NamenodePid(const Config& config) {
  TRY_ASSIGN(const auto server, FindServer(config, kNamenode));
  if (!server) return Fail(Code::kUnavailable, "the namenode has stopped");
  return server->pid;
}

inline Result<void> PrintPeakMemory(const Config& config, std::string_view name) {
  TRY_ASSIGN(const pid_t pid, NamenodePid(config));
  TRY_ASSIGN(const std::string status, ReadFile(Format("/proc/{}/status", pid)));
  constexpr std::string_view kField = "VmHWM:";
  Print(name, std::strtod(status.c_str() + status.find(kField) + kField.size(), nullptr) / 1024);
  return {};
}

inline Result<void> KillNamenode(const Config& config) {
  TRY_ASSIGN(const pid_t pid, NamenodePid(config));
  if (::kill(pid, SIGKILL) != 0) return FailErrno("kill the namenode");
  while (NamenodePid(config)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return {};
}

inline Result<Config> MakeHome(const std::filesystem::path& home, std::string_view settings) {
  TRY(MakeFolders(home / "run", 0755));
  TRY(ReplaceFile(home / "skep.toml", settings));
  TRY_ASSIGN(Config config, Config::FromHome(home));
  TRY(Secret::Generate().Save(config.key_file()));
  return config;
}

// Makes the calls that a writer makes. `store` stands in for each block's pipeline.
inline Result<void> WritePlayedFile(FileSystem& fs, const Path& path, size_t blocks, uint64_t block_bytes,
                                    const std::function<void(const pb::LocatedBlock&)>& store) {
  const Lease lease = fs.NewLease();
  pb::CreateRequest create;
  create.set_path(path.str());
  create.set_make_parents(true);
  create.set_lease(lease.id());
  create.set_with_block(true);
  TRY_ASSIGN(const pb::OpenReply opened, fs.Call(nn::kCreate, create));
  pb::AddBlockRequest add;
  add.mutable_file()->set_inode(opened.status().inode());
  add.mutable_file()->set_lease(lease.id());
  for (pb::LocatedBlock block = opened.block();;) {
    store(block);
    pb::WrittenBlock& written = *add.mutable_previous();
    written.Clear();
    *written.mutable_block() = block.block();
    written.mutable_block()->set_length(block_bytes);
    for (const pb::DatanodeInfo& node : block.locations()) written.add_datanodes(node.id());
    if (--blocks == 0) break;
    TRY_ASSIGN(block, fs.Call(nn::kAddBlock, add));
  }
  pb::CompleteRequest complete;
  *complete.mutable_file() = add.file();
  *complete.mutable_last() = add.previous();
  TRY(fs.Call(nn::kComplete, complete));
  return {};
}

// 0 if it is not a number.
inline int64_t CountArgument(std::span<char*> arguments, size_t index, int64_t fallback) {
  return index < arguments.size() ? ParseInt(arguments[index]).value_or(0) : fallback;
}

inline int ExitCodeOf(const Result<void>& result) {
  if (!result) std::fprintf(stderr, "%s\n", result.error().message.c_str());
  return result ? 0 : 1;
}

}  // namespace skep::bench

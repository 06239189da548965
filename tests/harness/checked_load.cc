#include "tests/harness/checked_load.h"

#include "client/streams/file_reader.h"
#include "client/streams/file_writer.h"
#include "common/text.h"
#include "tests/harness/expect.h"

namespace skep::test {
namespace {

constexpr std::chrono::milliseconds kClientPause(5);

Path InLoad(std::string_view folder) { return Path::Parse(Format("/load/{}", folder)).value(); }
Path InLoad(std::string_view folder, uint64_t number) { return InLoad(Format("{}/{}", folder, number)); }

std::string FileContent(uint64_t number) { return Format("{}{}", number, std::string(number * 7919 % 20'000, '.')); }

}  // namespace

CheckedLoad::CheckedLoad(const Connector& connect) {
  const std::unique_ptr<FileSystem> fs = connect();
  for (const char* folder : {"folders", "files", "token/0"}) EXPECT_OK(fs->Mkdir(InLoad(folder)));
  for (const auto step :
       {&CheckedLoad::MakeFolder, &CheckedLoad::MoveToken, &CheckedLoad::AddFile, &CheckedLoad::ReadLatest}) {
    Loop(connect, step);
  }
}

void CheckedLoad::Loop(const Connector& connect, Result<void> (CheckedLoad::*step)(FileSystem&)) {
  clients_.emplace_back([this, step, fs = connect()](const std::stop_token& stop) {
    while (!stop.stop_requested() && !failed_) {
      if (const Result<void> done = (this->*step)(*fs); !done) {
        ADD_FAILURE() << done.error().message;
        failed_ = true;
      }
      std::this_thread::sleep_for(kClientPause);
    }
  });
}

// This and the next would fail if they were applied a second time.
Result<void> CheckedLoad::MakeFolder(FileSystem& fs) {
  TRY(fs.Mkdir(InLoad("folders", folders_), {.make_parents = false}));
  ++folders_;
  return {};
}

Result<void> CheckedLoad::MoveToken(FileSystem& fs) {
  TRY(fs.Rename(InLoad("token", moves_), InLoad("token", moves_ + 1)));
  ++moves_;
  return {};
}

Result<void> CheckedLoad::AddFile(FileSystem& fs) {
  TRY_ASSIGN(FileWriter writer, FileWriter::Create(fs, InLoad("files", files_)));
  TRY(writer.Write(FileContent(files_)));
  TRY(writer.Close());
  ++files_;
  return {};
}

Result<void> CheckedLoad::ReadLatest(FileSystem& fs) {
  const uint64_t acknowledged = moves_;
  TRY_ASSIGN(const std::vector<pb::FileStatus> tokens, fs.List(InLoad("token")));
  if (tokens.size() == 1 && std::cmp_greater_equal(ParseInt(tokens[0].name()).value_or(-1), acknowledged)) return {};
  return Fail(Code::kInternal, "a stale read: {} tokens, the first {}, after move {}", tokens.size(),
              tokens.empty() ? "" : tokens[0].name(), acknowledged);
}

void CheckedLoad::AwaitProgress() const {
  const uint64_t folders = folders_ + 2, moves = moves_ + 2, files = files_ + 2;
  EXPECT_TRUE(Eventually([&] { return failed_ || (folders_ >= folders && moves_ >= moves && files_ >= files); }));
}

void CheckedLoad::Finish(FileSystem& fs) {
  clients_.clear();
  ASSERT_OK_ASSIGN(const auto folders, fs.List(InLoad("folders")));
  EXPECT_EQ(folders.size(), folders_);
  for (const pb::FileStatus& folder : folders) EXPECT_LT(ParseInt(folder.name()), folders_);
  ASSERT_OK_ASSIGN(const auto tokens, fs.List(InLoad("token")));
  ASSERT_EQ(tokens.size(), 1U);
  EXPECT_EQ(tokens[0].name(), std::to_string(moves_));
  ASSERT_OK_ASSIGN(const auto files, fs.List(InLoad("files")));
  EXPECT_EQ(files.size(), files_);
  for (uint64_t number = 0; number < files_; ++number) {
    ASSERT_OK_ASSIGN(const FileReader reader, FileReader::Open(fs, InLoad("files", number)));
    std::string content(reader.length(), '\0');
    ASSERT_OK(reader.ReadAt(0, content));
    ASSERT_TRUE(content == FileContent(number)) << "file " << number;
  }
}

}  // namespace skep::test

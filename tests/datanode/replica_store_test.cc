#include "datanode/replica_store.h"

#include <map>

#include "common/fault.h"
#include "common/threads.h"
#include "common/transfer/checksum.h"
#include "common/transfer/pipeline.h"
#include "datanode/replica_writer.h"
#include "tests/datanode/fixtures.h"
#include "tests/harness/expect.h"
#include "tests/harness/paths.h"

namespace skep::datanode {
namespace {

using test::FilesUnder;
using test::SeededBytes;
using transfer::kChunkBytes;
using Writer = std::unique_ptr<ReplicaWriter>;

pb::Block BlockOf(uint64_t id, uint64_t generation, uint64_t length = 0) {
  pb::Block block;
  block.set_id(id);
  block.set_generation(generation);
  block.set_length(length);
  return block;
}

// Sends what a client would, to bring the replica from `from` bytes to all of `content`.
Result<void> Send(ReplicaWriter& writer, std::string_view content, uint64_t from, transfer::Packet packet = {}) {
  packet.offset = transfer::ChunkStart(from, kChunkBytes);
  packet.data = content.substr(packet.offset);
  std::string sums(transfer::SumsSize(packet.data.size(), kChunkBytes), '\0');
  transfer::ComputeSums(packet.data, kChunkBytes, sums.data());
  packet.sums = sums;
  return writer.Write(packet);
}

class ReplicaStoreTest : public testing::Test {
 protected:
  void SetUp() override { Reopen(); }
  void TearDown() override { ASSERT_OK(ArmFaults("")); }

  void Reopen(const std::vector<uint64_t>& reserved = {0}) {
    store_.reset();
    std::vector<std::unique_ptr<Volume>> volumes;
    for (size_t i = 0; i < reserved.size(); ++i) {
      volumes.push_back(std::make_unique<Volume>(Disk(i), reserved[i]));
      ASSERT_OK(volumes.back()->MakeLayout());
    }
    ASSERT_OK_ASSIGN(store_, ReplicaStore::Open(std::move(volumes)));
  }

  std::filesystem::path Disk(size_t i = 0) const { return dir_.path() / std::to_string(i); }

  Result<Writer> Begin(pb::WriteBlockOp::Stage stage, const pb::Block& block, uint64_t new_generation = 0,
                       uint64_t acknowledged = 0) {
    pb::WriteBlockOp op = transfer::MakeWriteOp(stage, block, "", kChunkBytes, {});
    op.set_new_generation(new_generation);
    op.set_acknowledged(acknowledged);
    return ReplicaWriter::Begin(*store_, op, {});
  }

  Result<void> Put(uint64_t id, std::string_view content) {
    TRY_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(id, 1)));
    return Send(*writer, content, 0, {.last = true});
  }

  Result<std::string> Get(uint64_t id) {
    TRY_ASSIGN(const ReplicaStore::Opened opened, store_->OpenForRead(id, 1));
    std::string bytes(opened.stored.length, '\0');
    TRY(opened.stored.Read(0, bytes));
    return bytes;
  }

  pb::ReplicaReport::State StateOf(uint64_t id) {
    const std::optional<Replica> replica = store_->index().Find(id);
    if (!replica) return pb::ReplicaReport::ABSENT;
    pb::ReplicaReport report;
    Describe(*replica, report);
    return report.state();
  }

  test::TempDir dir_;
  std::unique_ptr<ReplicaStore> store_;
};

TEST(Checksum, IsCrc32cAndJoins) {
  EXPECT_EQ(transfer::Crc32c("123456789"), 0xe3069283);
  EXPECT_EQ(transfer::JoinCrc32c(transfer::Crc32c("1234"), transfer::Crc32c("56789"), 5), 0xe3069283);
}

TEST_F(ReplicaStoreTest, AgreesWithAModelAcrossReopensAndCompaction) {
  std::mt19937_64 random(7);
  std::map<uint64_t, std::string> model;
  for (uint64_t step = 1; step <= 400; ++step) {
    SCOPED_TRACE(step);
    const auto some = model.empty() ? model.end() : std::next(model.begin(), random() % model.size());
    const int choice = random() % 20;
    if (choice < 7 || model.empty()) {
      ASSERT_OK(Put(step, model[step] = SeededBytes(step, 1 + random() % 200'000)));
    } else if (choice < 10) {
      const std::string& content = model[step] = SeededBytes(step, 1 + random() % 30'000);
      ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(step, 1)));
      for (size_t sent = 0; sent < content.size();) {
        const size_t from = std::exchange(sent, std::min<size_t>(content.size(), sent + 1 + random() % 9000));
        ASSERT_OK(Send(*writer, content.substr(0, sent), from, {.sync = random() % 4 == 0}));
      }
      if (random() % 2 == 0) {
        ASSERT_OK(Send(*writer, content, content.size(), {.last = true}));
      }
    } else if (choice < 12) {
      some->second.resize(1 + random() % some->second.size());
      ASSERT_OK(store_->SealRecovered(BlockOf(some->first, step, some->second.size())));
    } else if (choice < 18) {
      store_->Remove(some->first);
      model.erase(some);
    } else if (choice < 19) {
      store_->CompactPacks();
    } else {
      Reopen({0, 0});
      for (const auto& [id, content] : model) ASSERT_TRUE(Get(id) == content) << id;
    }
    ASSERT_EQ(store_->index().totals().replicas, model.size());
  }
  for (const auto& [id, content] : model) {
    ASSERT_OK_ASSIGN(const ReplicaStore::Opened opened, store_->OpenForRead(id, 1));
    const size_t begin = random() % content.size();
    std::string part(random() % (content.size() - begin + 1), '\0');
    ASSERT_OK(opened.stored.Read(begin, part));
    EXPECT_TRUE(part == content.substr(begin, part.size()));
    EXPECT_EQ(opened.stored.Checksum(begin), transfer::Crc32c(content.substr(0, begin)));
  }
}

TEST_F(ReplicaStoreTest, CompactionGivesBackTheSpaceOfDeletedSmallReplicas) {
  ASSERT_OK(ParallelFor(100, 8, [&](size_t id) { return Put(id, SeededBytes(id, 50'000)); }));
  ASSERT_EQ(FilesUnder(Disk(), "").size(), 1U);
  for (uint64_t id = 2; id < 100; ++id) store_->Remove(id);
  store_->CompactPacks();
  const auto packs = FilesUnder(Disk(), ".pack");
  ASSERT_EQ(packs.size(), 1U);
  EXPECT_LT(std::filesystem::file_size(packs[0]), 110'000U);
  Reopen();
  EXPECT_EQ(store_->index().totals().replicas, 2U);
  EXPECT_TRUE(Get(1) == SeededBytes(1, 50'000));
}

TEST_F(ReplicaStoreTest, DamageInAPackCostsOnlyTheReplicasThatItTouches) {
  for (uint64_t id = 1; id <= 4; ++id) ASSERT_OK(Put(id, SeededBytes(id, 10'000)));
  const std::filesystem::path pack = FilesUnder(Disk(), ".pack").at(0);
  test::FlipByte(pack, store_->index().Find(1)->pack_offset + 3);
  test::FlipByte(pack, store_->index().Find(3)->pack_offset + 5000);
  std::filesystem::resize_file(pack, std::filesystem::file_size(pack) - 1);
  Reopen();
  EXPECT_EQ(StateOf(1), pb::ReplicaReport::ABSENT);
  EXPECT_TRUE(Get(2) == SeededBytes(2, 10'000));
  EXPECT_ERROR(Get(3), Code::kChecksumMismatch, "at byte 4096");
  EXPECT_TRUE(store_->Verify(3, {}));
  EXPECT_EQ(StateOf(3), pb::ReplicaReport::CORRUPT);
  EXPECT_EQ(StateOf(4), pb::ReplicaReport::ABSENT);
}

TEST_F(ReplicaStoreTest, ASyncedShortChunkSurvivesTheLossOfWhatFollowedIt) {
  const std::string content = SeededBytes(1, 20'000);
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(1, 1)));
    ASSERT_OK(Send(*writer, content.substr(0, 5000), 0, {.sync = true}));
    ASSERT_OK(Send(*writer, content, 5000));
  }
  test::FlipByte(FilesUnder(Disk(), ".data").at(0), 5000);
  Reopen();
  EXPECT_EQ(StateOf(1), pb::ReplicaReport::INTERRUPTED);
  EXPECT_TRUE(Get(1) == content.substr(0, 5000));
  EXPECT_ERROR(Begin(pb::WriteBlockOp::RESUME, BlockOf(1, 1), 2, 20'000), Code::kNotFound, "only 5000 of the 20000");
}

TEST_F(ReplicaStoreTest, ASmallBlockOfSeveralPacketsKeepsItsFilesUntilItIsPacked) {
  const std::string content = SeededBytes(1, 9000);
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(1, 1)));
    ASSERT_OK(Send(*writer, content, 0, {.sync = true}));
    ASSERT_OK(ArmFaults("disk.sync=error"));
    EXPECT_FALSE(writer->Write({.offset = content.size(), .last = true}));
    ASSERT_OK(ArmFaults(""));
  }
  EXPECT_TRUE(Get(1) == content);
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::RESEAL, BlockOf(1, 1), 2, content.size()));
    ASSERT_OK(writer->Write({.offset = content.size(), .last = true}));
  }
  EXPECT_TRUE(FilesUnder(Disk(), ".data").empty());
  Reopen();
  EXPECT_EQ(StateOf(1), pb::ReplicaReport::SEALED);
  EXPECT_TRUE(Get(1) == content);
}

TEST_F(ReplicaStoreTest, AFailedSyncFailsTheWriteAndKeepsWhatWasSynced) {
  const std::string content = SeededBytes(1, transfer::kMaxPackedBytes + 1);
  ASSERT_OK(Put(3, "old"));
  ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(1, 1)));
  ASSERT_OK(Send(*writer, content.substr(0, 100), 0, {.sync = true}));
  ASSERT_OK(ArmFaults("disk.sync=error"));
  EXPECT_FALSE(Send(*writer, content, 100, {.last = true}));
  EXPECT_FALSE(Put(2, "small"));
  ASSERT_OK(ArmFaults(""));
  EXPECT_EQ(StateOf(1), pb::ReplicaReport::INTERRUPTED);
  EXPECT_TRUE(Get(1) == content.substr(0, 100));
  EXPECT_EQ(StateOf(2), pb::ReplicaReport::ABSENT);
  EXPECT_OK(Put(2, "small"));
  EXPECT_EQ(Get(3), "old");
}

TEST_F(ReplicaStoreTest, ASyncThatFailsDuringTheStartCostsNoSyncedByte) {
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(1, 1)));
    ASSERT_OK(Send(*writer, "synced", 0, {.sync = true}));
  }
  for (int hit = 1; hit <= 5; ++hit) {
    ASSERT_OK(ArmFaults(Format("disk.sync=error@{}", hit)));
    Reopen();
    ASSERT_OK(ArmFaults(""));
    Reopen();
    ASSERT_TRUE(Get(1) == "synced") << "sync " << hit;
  }
}

TEST_F(ReplicaStoreTest, ACopyOutlivesTheLeftoversOfAReplicaThatFailedToLoad) {
  const std::string content = SeededBytes(1, 300'000);
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::CREATE, BlockOf(1, 1)));
    ASSERT_OK(Send(*writer, content.substr(0, 5000), 0, {.sync = true}));
  }
  ASSERT_OK(ArmFaults("disk.write=error@1"));
  Reopen();
  ASSERT_EQ(StateOf(1), pb::ReplicaReport::ABSENT);
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::COPY, BlockOf(1, 2, content.size())));
    ASSERT_OK(Send(*writer, content, 0, {.last = true}));
  }
  Reopen();
  EXPECT_EQ(StateOf(1), pb::ReplicaReport::SEALED);
  EXPECT_TRUE(Get(1) == content);
}

TEST_F(ReplicaStoreTest, ASealedReplicaNeverChangesAndOldWritersAreShutOut) {
  ASSERT_OK(Put(1, "sealed"));
  EXPECT_ERROR(Put(1, "other"), Code::kAlreadyExists, "already");
  {
    ASSERT_OK_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::RESUME, BlockOf(1, 1), 2));
    EXPECT_OK(Send(*writer, "SEALED", 0));
    EXPECT_ERROR(Send(*writer, "sealed and more", 0), Code::kInvalidArgument, "sealed replica");
  }
  EXPECT_EQ(Get(1), "sealed");
  store_->Freeze(1, 9);
  store_->Freeze(2, 9);
  EXPECT_ERROR(Begin(pb::WriteBlockOp::RESUME, BlockOf(1, 2), 8), Code::kConflict, "newer writer");
  EXPECT_ERROR(Put(2, "late"), Code::kConflict, "newer writer");
  EXPECT_ERROR(store_->OpenForRead(1, 3), Code::kNotFound, "stale");
}

TEST_F(ReplicaStoreTest, ACopyReplacesADamagedReplicaButNeverRisksAGoodOne) {
  const std::string content = SeededBytes(1, 300'000);
  const auto copy = [&](size_t size) -> Result<void> {
    TRY_ASSIGN(const Writer writer, Begin(pb::WriteBlockOp::COPY, BlockOf(1, 1, content.size())));
    return Send(*writer, content.substr(0, size), 0, {.last = size == content.size()});
  };
  ASSERT_OK(copy(8192));
  EXPECT_THAT(FilesUnder(Disk(), ""), testing::IsEmpty());
  ASSERT_OK(copy(content.size()));
  ASSERT_OK(copy(8192));
  EXPECT_TRUE(Get(1) == content);
  test::FlipByte(FilesUnder(Disk(), ".data").at(0), 299'999);
  ASSERT_OK(copy(content.size()));
  EXPECT_TRUE(Get(1) == content);
}

TEST_F(ReplicaStoreTest, SurvivesAFullDiskAndAFailedOne) {
  constexpr uint64_t kEverything = uint64_t{1} << 62;
  Reopen({kEverything});
  EXPECT_ERROR(Put(1, "x"), Code::kNoSpace, "full");
  Reopen({kEverything, 0, 0});
  for (uint64_t id = 1; id <= 6; ++id) ASSERT_OK(Put(id, "x"));
  EXPECT_THAT(FilesUnder(Disk(0), ".pack"), testing::IsEmpty());
  const size_t doomed = std::ranges::count(store_->index().Page(0, 6), Disk(1),
                                           [](const Replica& replica) { return replica.volume->root(); });
  ASSERT_THAT(doomed, testing::AllOf(testing::Gt(0U), testing::Lt(6U)));

  std::filesystem::remove_all(Disk(1));
  store_->CheckVolumes(true);
  EXPECT_EQ(store_->Stats().failed_disks(), 1U);
  EXPECT_EQ(store_->index().TakeAnnouncements(100).removed().size(), static_cast<int>(doomed));
  for (uint64_t id = 7; id <= 9; ++id) EXPECT_OK(Put(id, "x"));
}

}  // namespace
}  // namespace skep::datanode

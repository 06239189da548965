#include <fcntl.h>
#include <unistd.h>

#include "client/streams/replica_client.h"
#include "common/socket.h"
#include "common/text.h"
#include "common/transfer/checksum.h"
#include "common/transfer/pipeline.h"
#include "datanode/throttle.h"
#include "datanode/transfer_server.h"
#include "tests/datanode/fixtures.h"
#include "tests/harness/expect.h"
#include "tests/harness/paths.h"

namespace skep::datanode {
namespace {

using namespace std::string_literals;

// One datanode's server, without a namenode.
class ProtocolTest : public testing::Test {
 protected:
  void SetUp() override {
    std::vector<std::unique_ptr<Volume>> volumes;
    ASSERT_OK(volumes.emplace_back(std::make_unique<Volume>(dir_.path(), 0))->MakeLayout());
    ASSERT_OK_ASSIGN(store_, ReplicaStore::Open(std::move(volumes)));
    ASSERT_OK_ASSIGN(Listener tcp, ListenTcp(0));
    node_.set_host(kLoopback);
    node_.set_port(*ParseInt(Split(tcp.address, ':').back()));
    node_.set_local_socket((dir_.path() / "socket").native());
    ASSERT_OK_ASSIGN(Fd local, ListenUnix(node_.local_socket()));
    server_.emplace(*store_, pool_, secret_, std::move(tcp.fd), std::move(local));
  }

  pb::LocatedBlock Located(uint64_t id, uint64_t length, BlockAccess access) const {
    pb::LocatedBlock located;
    located.mutable_block()->set_id(id);
    located.mutable_block()->set_generation(1);
    located.mutable_block()->set_length(length);
    located.set_token(MintBlockToken(secret_, id, 1, access));
    return located;
  }

  pb::WriteBlockOp WriteOp(const pb::LocatedBlock& block, uint32_t chunk_bytes = 512) const {
    return transfer::MakeWriteOp(pb::WriteBlockOp::CREATE, block.block(), block.token(), chunk_bytes, {&node_, 1});
  }

  // The sums are those of `summed`, if it is given.
  Result<void> Write(const pb::WriteBlockOp& op, std::vector<transfer::Packet> packets, std::string_view summed = {}) {
    transfer::Pipeline pipeline(pool_, op);
    TRY(pipeline.Connect());
    TRY(pipeline.AwaitReady());
    for (transfer::Packet& packet : packets) {
      std::string sums(transfer::SumsSize(packet.data.size(), 512), '\0');
      transfer::ComputeSums(summed.empty() ? packet.data : summed, 512, sums.data());
      packet.sums = sums;
      TRY(pipeline.Send(packet));
      TRY(pipeline.AwaitAck(packet.sequence));
    }
    return {};
  }

  Result<void> Put(uint64_t id, std::string_view content) {
    return Write(WriteOp(Located(id, 0, BlockAccess::kWrite)), {{.last = true, .data = content}});
  }

  Result<void> SendRaw(std::string_view bytes) {
    TRY_ASSIGN(const auto connection, pool_.Connect(AddressOf(node_)));
    TRY(connection->Send(bytes));
    pb::TransferReply reply;
    TRY(connection->ReceiveMessage(reply));
    return transfer::ResultOf(reply);
  }

  test::TempDir dir_;
  const Secret secret_ = Secret::Generate();
  DatanodePool pool_{Config(), {.server_uid = ::geteuid()}};
  std::unique_ptr<ReplicaStore> store_;
  std::optional<TransferServer> server_;
  pb::DatanodeInfo node_;
};

TEST_F(ProtocolTest, TakesABlockTheWayHadoopClientsSendIt) {
  const std::string content = test::SeededBytes(1, 1500);
  const std::string_view view = content;
  ASSERT_OK(Write(WriteOp(Located(1, 1 << 20, BlockAccess::kWrite)),
                  {{.sequence = 0, .data = view.substr(0, 700)},
                   {.sequence = transfer::kHeartbeatSequence},
                   {.offset = 700, .sequence = 1, .sync = true},
                   {.offset = 512, .sequence = 2, .data = view.substr(512)},
                   {.offset = 1500, .sequence = 3, .last = true}}));
  const pb::LocatedBlock block = Located(1, 1500, BlockAccess::kRead);
  for (const auto& [offset, size] : {std::pair(0, 1500), {1, 1}, {511, 514}, {1024, 476}, {1499, 1}}) {
    std::string part(size, '\0');
    ASSERT_OK(ReplicaClient(pool_, block, node_).Read(offset, part));
    EXPECT_TRUE(part == content.substr(offset, size)) << offset;
  }
  EXPECT_EQ(ReplicaClient(pool_, block, node_).Checksum(), transfer::Crc32c(content));
  std::string beyond(2, '\0');
  EXPECT_ERROR(ReplicaClient(pool_, block, node_).Read(1499, beyond), Code::kInvalidArgument, "ends at byte 1500");
}

TEST_F(ProtocolTest, FramesAPacketAsHdfsDoes) {
  ASSERT_OK(Put(1, "123456789"));
  const pb::LocatedBlock block = Located(1, 9, BlockAccess::kRead);
  pb::ReadBlockOp op;
  transfer::FillHeader(block.block(), block.token(), *op.mutable_header()->mutable_base());
  op.set_length(9);
  ASSERT_OK_ASSIGN(const auto connection, pool_.Connect(AddressOf(node_)));
  connection->Queue("\x00\x1c\x51"s);
  connection->QueueMessage(op);
  ASSERT_OK(connection->Send());
  const std::string expected =
      "0d"
      "0800"
      "22090a0508021080041000"  // Success; CRC32C of 512-byte chunks, from offset 0.
      "00000011"
      "0019"
      "090000000000000000"
      "110000000000000000"
      "1800"
      "2509000000"  // Sizes, then offset, sequence number, last and length.
      "e3069283"
      "313233343536373839";
  std::string answer(expected.size() / 2, '\0');
  ASSERT_OK(connection->Receive(answer));
  EXPECT_EQ(ToHex(answer), expected);
}

TEST_F(ProtocolTest, EveryOperationNeedsTheRightToken) {
  ASSERT_OK(Put(1, test::SeededBytes(1, 300'000)));
  const pb::LocatedBlock good = Located(1, 300'000, BlockAccess::kRead);
  for (const std::string& token :
       {""s, MintBlockToken(secret_, 2, 1, BlockAccess::kRead), MintBlockToken(secret_, 1, 1, BlockAccess::kWrite),
        MintBlockToken(Secret::Generate(), 1, 1, BlockAccess::kRead)}) {
    pb::LocatedBlock block = good;
    block.set_token(token);
    ReplicaClient client(pool_, block, node_);
    std::string buffer(10, '\0');
    EXPECT_ERROR(client.Read(0, buffer), Code::kPermissionDenied, "token");
    EXPECT_ERROR(client.OpenLocal(), Code::kPermissionDenied, "token");
    EXPECT_ERROR(client.Checksum(), Code::kPermissionDenied, "token");
    EXPECT_ERROR(client.VisibleLength(), Code::kPermissionDenied, "token");
  }
  EXPECT_ERROR(Write(WriteOp(Located(2, 0, BlockAccess::kRead)), {}), Code::kPermissionDenied, "token");
  pb::WriteBlockOp op = WriteOp(Located(1, 0, BlockAccess::kWrite));
  pb::WriteBlockOp diverted = op;
  *diverted.add_targets() = op.targets(0);
  EXPECT_ERROR(Write(diverted, {}), Code::kPermissionDenied, "to be sent to " + AddressOf(node_));
  op.set_stage(pb::WriteBlockOp::COPY);
  EXPECT_ERROR(Write(op, {}), Code::kPermissionDenied, "token");
  op.set_stage(pb::WriteBlockOp::RESUME);
  op.set_new_generation(2);
  EXPECT_ERROR(Write(op, {}), Code::kPermissionDenied, "token");
}

TEST_F(ProtocolTest, HandsOutReadOnlyDescriptorsOfLargeReplicasAlone) {
  ASSERT_OK(Put(1, test::SeededBytes(1, transfer::kMaxPackedBytes)));
  ASSERT_OK(Put(2, test::SeededBytes(2, transfer::kMaxPackedBytes + 1)));
  EXPECT_ERROR(ReplicaClient(pool_, Located(1, 0, BlockAccess::kRead), node_).OpenLocal(), Code::kUnsupported,
               "not handed out");
  ASSERT_OK_ASSIGN(const auto local, ReplicaClient(pool_, Located(2, 0, BlockAccess::kRead), node_).OpenLocal());
  EXPECT_EQ(::fcntl(local.data->fd(), F_GETFL) & O_ACCMODE, O_RDONLY);
  EXPECT_EQ(::fcntl(local.sums->fd(), F_GETFL) & O_ACCMODE, O_RDONLY);
  EXPECT_EQ(local.data->Size(), transfer::kMaxPackedBytes + 1);
}

TEST_F(ProtocolTest, RefusesBadInputByNameAndKeepsServing) {
  EXPECT_ERROR(SendRaw("\x00\x1b\x51"s), Code::kUnsupported, "version 27");
  EXPECT_ERROR(SendRaw("\x00\x1c\x53"s), Code::kUnsupported, "operation 83");
  EXPECT_ERROR(SendRaw("\x00\x1c\x50\xff\xff\xff\x7f"s), Code::kIoError, "longer than");
  EXPECT_ERROR(SendRaw("\x00\x1c\x51\x02\x0a\x7f"s), Code::kInvalidArgument, "malformed");
  const auto op = [&](uint64_t id) { return WriteOp(Located(id, 0, BlockAccess::kWrite)); };
  EXPECT_ERROR(Write(WriteOp(Located(1, 0, BlockAccess::kWrite), 0), {}), Code::kUnsupported, "chunks of 0 bytes");
  EXPECT_ERROR(Write(op(2), {{.last = true, .data = "sent"}}, "mean"), Code::kIoError, "checksum error at byte 0");
  EXPECT_ERROR(Write(op(3), {{.offset = 512, .data = "gap"}}), Code::kIoError, "do not continue");
  pb::WriteBlockOp append = op(4);
  append.set_stage(pb::WriteBlockOp::APPEND);
  EXPECT_ERROR(Write(append, {}), Code::kUnsupported, "an append starts a new block");
  EXPECT_EQ(store_->index().totals().replicas, 0U);
  EXPECT_OK(Put(5, "fine"));
}

TEST(Throttle, HoldsBackWhatIsOverTheRateUntilStopped) {
  Throttle throttle(1);
  EXPECT_TRUE(throttle.Admit(1'000'000));
  std::jthread waiter([&] { EXPECT_FALSE(throttle.Admit(1)); });
  throttle.Stop();
}

}  // namespace
}  // namespace skep::datanode

#include "datanode/block_checksum.h"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <string>

#include "common/transfer/checksum.h"
#include "common/transfer/packet.h"

namespace skep::datanode {
namespace {

using transfer::kHadoopChunkBytes;

Result<std::string> Md5OfSums(const transfer::StoredReplica& replica, uint64_t length) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> md5(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!md5 || EVP_DigestInit(md5.get(), EVP_md5()) != 1) return Fail(Code::kUnsupported, "OpenSSL offers no MD5");
  std::string data;
  std::string sums;
  for (uint64_t offset = 0; offset < length; offset += transfer::kPacketBytes) {
    const size_t size = std::min<uint64_t>(transfer::kPacketBytes, length - offset);
    sums.resize(transfer::SumsSize(size, kHadoopChunkBytes));
    if (replica.chunk_bytes == kHadoopChunkBytes && size % kHadoopChunkBytes == 0) {
      TRY(replica.ReadSums(offset, offset + size, sums.data()));
    } else {
      data.resize(size);
      TRY(replica.Read(offset, data));
      transfer::ComputeSums(data, kHadoopChunkBytes, sums.data());
    }
    CHECK(EVP_DigestUpdate(md5.get(), sums.data(), sums.size()) == 1);
  }
  std::string digest(EVP_MD_CTX_get_size(md5.get()), '\0');
  CHECK(EVP_DigestFinal(md5.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr) == 1);
  return digest;
}

}  // namespace

Result<pb::TransferReply::BlockChecksum> ChecksumBlock(const transfer::StoredReplica& replica, uint64_t length,
                                                       uint32_t type) {
  if (length > replica.length) return Fail(Code::kInvalidArgument, "the replica ends at byte {}", replica.length);
  pb::TransferReply::BlockChecksum checksum;
  if (type == transfer::kMd5OfSumsType) {
    TRY_ASSIGN(*checksum.mutable_crc(), Md5OfSums(replica, length));
  } else if (type == transfer::kCompositeCrcType) {
    TRY_ASSIGN(const uint32_t crc, replica.Checksum(length));
    checksum.mutable_crc()->resize(transfer::kSumBytes);
    transfer::StoreBigEndian32(crc, checksum.mutable_crc()->data());
  } else {
    return Fail(Code::kUnsupported, "block checksums of type {} are not supported", type);
  }
  checksum.set_chunk_bytes(kHadoopChunkBytes);
  checksum.set_chunks(transfer::SumsSize(length, kHadoopChunkBytes) / transfer::kSumBytes);
  checksum.set_crc_type(transfer::kCrc32cType);
  checksum.mutable_options()->set_type(type);
  return checksum;
}

}  // namespace skep::datanode

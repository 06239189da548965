#include "client/commands/checksum.h"

#include "client/copy.h"
#include "client/streams/file_reader.h"
#include "common/transfer/checksum.h"

namespace skep::commands {
namespace {

class Crc32cSink final : public Sink {
 public:
  Result<void> Write(std::string_view bytes) override {
    crc_ = transfer::JoinCrc32c(crc_, transfer::Crc32c(bytes), bytes.size());
    return {};
  }

  uint32_t crc() const { return crc_; }

 private:
  uint32_t crc_ = 0;
};

}  // namespace

Result<uint32_t> Crc32cOf(const Item& file) {
  if (file.store->cluster() != nullptr) {
    TRY_ASSIGN(const ClusterPath at, OnCluster(file, "checksums"));
    TRY_ASSIGN(const FileReader reader, FileReader::Open(at.cluster, at.path));
    return reader.Checksum();
  }
  TRY_ASSIGN(const std::unique_ptr<FileSource> bytes, file.store->Open(file.path));
  Crc32cSink sink;
  TRY(Pump(*bytes, sink));
  return sink.crc();
}

}  // namespace skep::commands

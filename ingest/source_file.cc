#include "ingest/source_file.h"

#include "client/streams/file_reader.h"
#include "common/threads.h"
#include "hiveql/statements/table_files.h"
#include "warehouse/formats/compression.h"
#include "warehouse/formats/orc/orc.h"
#include "warehouse/formats/parquet/parquet.h"
#include "warehouse/formats/splits.h"
#include "warehouse/formats/text/signatures.h"

namespace skep::ingest {
namespace {

Result<warehouse::ByteSource> OpenBytes(FileSystem& fs, const warehouse::DataFile& file) {
  pb::LocatedFile located;
  located.set_path(file.path);
  located.set_inode(file.status.inode());
  located.set_length(file.status.length());
  *located.mutable_blocks() = file.status.blocks();
  TRY_ASSIGN(FileReader opened, FileReader::Open(fs, std::move(located)));
  const auto reader = std::make_shared<FileReader>(std::move(opened));
  const auto read = [reader](uint64_t offset, std::span<char> out) {
    return reader->ReadAt(offset, out).transform([](size_t) {});
  };
  return warehouse::ByteSource{hiveql::WithoutPrivateFolders(file.path), reader->length(), read};
}

}  // namespace

Result<std::vector<SourceFile>> SourceFile::List(FileSystem& fs, warehouse::Snapshot& snapshot, const Path& path) {
  TRY_ASSIGN(const auto status, snapshot.Stat(path));
  if (!status) return Fail(Code::kNotFound, "{} does not exist", path);
  const warehouse::Partition place{.location = path};
  TRY_ASSIGN(const auto listed, snapshot.Files(std::span(&place, 1)));
  std::vector<SourceFile> files;
  for (const warehouse::DataFile& file : listed.front()) {
    TRY_ASSIGN(Path file_path, Path::Parse(file.path));
    TRY_ASSIGN(warehouse::ByteSource bytes, OpenBytes(fs, file));
    files.push_back(SourceFile(std::move(file_path), std::move(bytes)));
  }
  return files;
}

Result<std::string> SourceFile::Head() const {
  std::string head(warehouse::kSignatureBytes, '\0');
  TRY_ASSIGN(const warehouse::ByteStream content, warehouse::OpenContent(bytes_, 0));
  TRY_ASSIGN(const size_t size, WithContext(content(head), bytes_.path));
  head.resize(size);
  return head;
}

std::vector<pb::Split> SourceFile::Splits(const pb::StorageFormat& format) const {
  constexpr uint64_t kLeastBytes = 1 << 20;
  constexpr uint64_t kSplitsPerCore = 4;
  if (bytes_.length == 0) return {};
  const warehouse::FileLayout layout{.path = bytes_.path, .blocks = {{.length = bytes_.length}}};
  const uint64_t target = std::max(kLeastBytes, bytes_.length / (kSplitsPerCore * CoreCount()) + 1);
  return warehouse::MakeSplits(format, std::span(&layout, 1), target);
}

Result<void> SourceFile::ScanText(const pb::StorageFormat& format, const pb::Split& split, size_t count,
                                  std::vector<int> wanted,
                                  const std::function<Result<void>(const warehouse::Batch&)>& visit) const {
  warehouse::ScanSpec spec;
  spec.stored.assign(count, {"field", warehouse::Type(warehouse::TypeKind::kString)});
  spec.output = std::move(wanted);
  TRY_ASSIGN(const auto reader, warehouse::OpenSplit(format, std::move(spec), bytes_, split));
  while (true) {
    TRY_ASSIGN(const std::optional<warehouse::Batch> batch, reader->Next());
    if (!batch) return {};
    TRY(visit(*batch));
  }
}

Result<void> CheckStop(const std::stop_token& stop) {
  if (stop.stop_requested()) return Fail(Code::kCancelled, "the job was cancelled");
  return {};
}

Result<std::vector<warehouse::Column>> ReadColumnarColumns(const SourceFile& file, bool is_orc) {
  if (warehouse::IsCompressedName(file.bytes().path)) {
    return Fail(Code::kUnsupported, "decompress it first; only text is read through a codec");
  }
  return is_orc ? warehouse::ReadOrcColumns(file.bytes()) : warehouse::ReadParquetColumns(file.bytes());
}

bool IsParquet(std::string_view head) { return head.starts_with("PAR1") && warehouse::RecognizeOtherFormat(head); }

bool IsOrc(std::string_view head) { return head.starts_with("ORC") && warehouse::RecognizeOtherFormat(head); }

}  // namespace skep::ingest

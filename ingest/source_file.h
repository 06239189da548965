#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "client/file_system.h"
#include "common/result.h"
#include "warehouse/catalog/snapshot.h"
#include "warehouse/formats/reader.h"

namespace skep::ingest {

// A file of a snapshot, to look through before a plan reads it. Thread-safe.
class SourceFile {
 public:
  // The file at `path`, or the data files below it. Both `fs` and `snapshot` must outlive them.
  static Result<std::vector<SourceFile>> List(FileSystem& fs, warehouse::Snapshot& snapshot, const Path& path);

  const Path& path() const { return path_; }
  const warehouse::ByteSource& bytes() const { return bytes_; }
  // The start of the content, after decompression.
  Result<std::string> Head() const;
  // Enough for every core, in file order.
  std::vector<pb::Split> Splits(const pb::StorageFormat& format) const;

  // Reads the `wanted` ones of `count` fields as text.
  Result<void> ScanText(const pb::StorageFormat& format, const pb::Split& split, size_t count, std::vector<int> wanted,
                        const std::function<Result<void>(const warehouse::Batch&)>& visit) const;

 private:
  SourceFile(Path path, warehouse::ByteSource bytes) : path_(std::move(path)), bytes_(std::move(bytes)) {}

  Path path_;
  warehouse::ByteSource bytes_;
};

Result<void> CheckStop(const std::stop_token& stop);

// By its first bytes.
bool IsParquet(std::string_view head);
bool IsOrc(std::string_view head);

// Of an ORC file, or else a Parquet file.
Result<std::vector<warehouse::Column>> ReadColumnarColumns(const SourceFile& file, bool is_orc);

}  // namespace skep::ingest

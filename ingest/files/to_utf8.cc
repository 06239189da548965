#include "ingest/files/to_utf8.h"

#include <iconv.h>

#include "client/streams/file_writer.h"
#include "warehouse/formats/compression.h"

namespace skep::ingest {

Result<void> CopyAsUtf8(const SourceFile& file, const std::string& encoding, FileSystem& fs, const Path& target,
                        const std::stop_token& stop) {
  constexpr size_t kPieceBytes = 256 << 10;
  constexpr size_t kMostGrowth = 16;
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    return Fail(Code::kInvalidArgument, "the encoding '{}' is not known; `iconv -l` lists those that are", encoding);
  }
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);
  TRY_ASSIGN(const warehouse::ByteStream content, warehouse::OpenContent(file.bytes(), 0));
  TRY_ASSIGN(FileWriter writer, FileWriter::Create(fs, target));
  std::string input(kPieceBytes, '\0');
  std::string output(kMostGrowth * kPieceBytes, '\0');
  uint64_t offset = 0;
  for (size_t left = 0;;) {
    TRY(CheckStop(stop));
    TRY_ASSIGN(const size_t read, content(std::span(input).subspan(left)));
    left += read;
    const bool at_end = left < input.size();
    char* from = input.data();
    char* to = output.data();
    size_t room = output.size();
    const bool stopped = iconv(opened, &from, &left, &to, &room) == static_cast<size_t>(-1);
    offset += from - input.data();
    // EINVAL means that the piece ends inside a character.
    if (stopped && (errno != EINVAL || at_end)) {
      return Fail(Code::kInvalidArgument, "byte {} is not part of a character of {}", offset, encoding);
    }
    if (at_end) iconv(opened, nullptr, nullptr, &to, &room);
    TRY(writer.Write({output.data(), to}));
    if (at_end) return writer.Close();
    std::memmove(input.data(), from, left);
  }
}

}  // namespace skep::ingest

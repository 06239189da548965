#include "ingest/protocol/row_line.h"

#include <bit>
#include <cstring>
#include <vector>

namespace skep::ingest {
namespace {

using Length = uint32_t;
constexpr Length kNullLength = UINT32_MAX;
static_assert(std::endian::native == std::endian::little);

void AppendLength(std::string& out, Length length) {
  out.append(reinterpret_cast<const char*>(&length), sizeof(length));
}

Length TakeLength(std::string_view& bytes) {
  Length length = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&length), sizeof(length)));
  return length;
}

}  // namespace

std::string MakeRowLine(Row row) {
  size_t size = 0;
  for (const Value& value : row) size += sizeof(Length) + value.value_or("").size();
  std::string line;
  line.reserve(sizeof(Length) + size);
  AppendLength(line, static_cast<Length>(size));
  for (const Value& value : row) {
    AppendLength(line, value ? static_cast<Length>(value->size()) : kNullLength);
    line += value.value_or("");
  }
  return line;
}

Result<void> ReadRowLines(std::string& bytes, const RowSink& sink) {
  std::string_view rest = bytes;
  std::vector<Value> row;
  while (rest.size() > sizeof(Length)) {
    std::string_view line = rest;
    const Length size = TakeLength(line);
    if (line.size() <= size) break;
    rest = line.substr(size + 1);
    row.clear();
    for (line = line.substr(0, size); !line.empty();) {
      const Length length = TakeLength(line);
      row.push_back(length == kNullLength ? Value() : line.substr(0, length));
      line.remove_prefix(row.back().value_or("").size());
    }
    TRY(sink(row));
  }
  bytes.erase(0, bytes.size() - rest.size());
  return {};
}

}  // namespace skep::ingest

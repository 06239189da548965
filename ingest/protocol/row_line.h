// Rows as an export sends them to the client, as the lines of a result. A line is its length and then its values; a
// value is its length, or -1 for NULL, and then its bytes. Lengths take four bytes, lowest first.
// The first line names those columns of the database that get values; the second holds `text` if they come from text.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/result.h"

namespace skep::ingest {

// Nullopt for NULL.
using Value = std::optional<std::string_view>;
using Row = std::span<const Value>;
using RowSink = std::function<Result<void>(Row)>;

inline constexpr std::string_view kRowsFromText = "text";

std::string MakeRowLine(Row row);

// Takes each whole line, and the line break after it, off the front of `bytes`.
Result<void> ReadRowLines(std::string& bytes, const RowSink& sink);

}  // namespace skep::ingest

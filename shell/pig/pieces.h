// Cuts Pig Latin into statements and the shell's own commands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hiveql/parser/position.h"

namespace skep::pig {

struct Piece {
  enum class Kind : uint8_t {
    kStatement,  // For the worker, with its semicolon if it needs one.
    kCommand,    // For the shell, without one.
  };
  Kind kind = Kind::kStatement;
  std::string text;
  hiveql::Position start;
  std::string file;  // Empty unless it came from one.
};

// Takes the first piece off `text`, whose place is `position`. Nullopt if there is none, or if it may go on in text
// that is yet to come, which none will if `complete`. Blanks and whole comments are taken in any case.
std::optional<Piece> TakePiece(std::string_view& text, hiveql::Position& position, bool complete);

// The first word of a piece in lower case, such as `fs` or `%declare`, and the rest.
struct Verb {
  std::string word;
  std::string_view rest;
};
Verb VerbOf(std::string_view text);

}  // namespace skep::pig

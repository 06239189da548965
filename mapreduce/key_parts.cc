#include "mapreduce/key_parts.h"

#include <charconv>
#include <optional>
#include <utility>

#include "hiveql/protocol/words.h"

namespace skep::mapreduce {
namespace {

bool TakeCharacter(std::string_view& text, char wanted) {
  const bool found = text.starts_with(wanted);
  if (found) text.remove_prefix(1);
  return found;
}

bool TakeNumber(std::string_view& text, uint32_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text.remove_prefix(end - text.begin());
  return error == std::errc();
}

void TakeFlags(std::string_view& text, pb::KeyPart& part) {
  for (; text.starts_with('n') || text.starts_with('r'); text.remove_prefix(1)) {
    text.starts_with('n') ? part.set_numeric(true) : part.set_reverse(true);
  }
}

// FIELD[.BYTE][nr]
bool TakePlace(std::string_view& text, uint32_t& field, uint32_t& byte, pb::KeyPart& part) {
  if (!TakeNumber(text, field) || field == 0) return false;
  if (TakeCharacter(text, '.') && !TakeNumber(text, byte)) return false;
  TakeFlags(text, part);
  return true;
}

std::optional<pb::KeyPart> ParsePart(std::string_view text) {
  pb::KeyPart part;
  uint32_t first_field = 0;
  uint32_t first_byte = 1;
  uint32_t last_field = 0;
  uint32_t last_byte = 0;
  if (!TakePlace(text, first_field, first_byte, part) || first_byte == 0) return std::nullopt;
  if (TakeCharacter(text, ',') && !TakePlace(text, last_field, last_byte, part)) return std::nullopt;
  part.set_first_field(first_field);
  part.set_first_byte(first_byte);
  part.set_last_field(last_field);
  part.set_last_byte(last_byte);
  return text.empty() ? std::optional(part) : std::nullopt;
}

}  // namespace

Result<std::vector<pb::KeyPart>> ParseKeyParts(std::string_view options) {
  TRY_ASSIGN(const std::vector<std::string> words, hiveql::SplitWords(options));
  std::vector<pb::KeyPart> parts;
  pb::KeyPart whole;
  whole.set_first_field(1);
  whole.set_first_byte(1);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view text = words[i];
    bool understood = TakeCharacter(text, '-');
    if (understood && TakeCharacter(text, 'k')) {
      const std::optional<pb::KeyPart> part = ParsePart(text.empty() && i + 1 < words.size() ? words[++i] : text);
      understood = part.has_value();
      parts.push_back(part.value_or(whole));
    } else {
      TakeFlags(text, whole);
      understood = understood && text.empty();
    }
    if (!understood) {
      return Fail(Code::kInvalidArgument, "expected -n, -r or -kFIELD[.BYTE][,FIELD[.BYTE]][nr], not '{}'", words[i]);
    }
  }
  for (pb::KeyPart& part : parts) {
    if (part.numeric() || part.reverse()) continue;
    part.set_numeric(whole.numeric());
    part.set_reverse(whole.reverse());
  }
  if (parts.empty()) parts.push_back(std::move(whole));
  return parts;
}

}  // namespace skep::mapreduce

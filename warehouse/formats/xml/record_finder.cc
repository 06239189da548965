#include "warehouse/formats/xml/record_finder.h"

#include <algorithm>

namespace skep::warehouse {
namespace {

using Kind = XmlRecordFinder::Found::Kind;

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kCdataStart = "<![CDATA[";

size_t After(std::string_view text, std::string_view mark, size_t from) {
  const size_t at = text.find(mark, from);
  return at == kNone ? kNone : at + mark.size();
}

// Whether `text` starts with `start`, and the tag's name ends there.
bool IsTag(std::string_view text, std::string_view start) {
  return text.size() > start.size() && text.starts_with(start) &&
         std::string_view(" \t\r\n/>").contains(text[start.size()]);
}

// An attribute's value may hold a >.
size_t AfterTag(std::string_view text, size_t at) {
  char quote = 0;
  for (; at < text.size(); ++at) {
    if (quote != 0) {
      if (text[at] == quote) quote = 0;
    } else if (text[at] == '>') {
      return at + 1;
    } else if (text[at] == '"' || text[at] == '\'') {
      quote = text[at];
    }
  }
  return kNone;
}

// Where the comment or CDATA section at `at` ends: `at` if there is none, or kNone if the text ends first.
size_t AfterSkipped(std::string_view text, size_t at) {
  if (text.substr(at).starts_with("<!--")) return After(text, "-->", at + 4);
  return text.substr(at).starts_with(kCdataStart) ? After(text, "]]>", at) : at;
}

XmlRecordFinder::Found NothingFrom(std::string_view text, size_t from, size_t longest_mark) {
  return {.kind = Kind::kNothing, .begin = std::max(from, text.size() - std::min(text.size(), longest_mark))};
}

}  // namespace

XmlRecordFinder::XmlRecordFinder(const pb::XmlFormat& format)
    : by_element_(!format.element().empty()),
      opening_(by_element_ ? "<" + format.element() : format.begin()),
      closing_(by_element_ ? "</" + format.element() : format.end()) {}

XmlRecordFinder::Found XmlRecordFinder::Next(std::string_view text, size_t from) const {
  return by_element_ ? NextElement(text, from) : NextBetweenMarks(text, from);
}

XmlRecordFinder::Found XmlRecordFinder::NextBetweenMarks(std::string_view text, size_t from) const {
  const size_t begin = text.find(opening_, from);
  if (begin == kNone) return NothingFrom(text, from, opening_.size());
  const size_t end = After(text, closing_, begin + opening_.size());
  return {.kind = end == kNone ? Kind::kUnfinished : Kind::kRecord, .begin = begin, .end = end};
}

XmlRecordFinder::Found XmlRecordFinder::NextElement(std::string_view text, size_t from) const {
  size_t begin = 0;
  size_t depth = 0;
  for (size_t at = text.find('<', from), end = 0; at != kNone; at = text.find('<', end)) {
    if (depth == 0) begin = at;
    const bool opens = IsTag(text.substr(at), opening_);
    if (opens || (depth > 0 && IsTag(text.substr(at), closing_))) {
      end = AfterTag(text, at);
      if (end == kNone) return {.kind = Kind::kUnfinished, .begin = begin};
      if (!opens) --depth;
      if (opens && text[end - 2] != '/') ++depth;
      if (depth == 0) return {.kind = Kind::kRecord, .begin = begin, .end = end};
      continue;
    }
    end = AfterSkipped(text, at);
    if (end == kNone) return {.kind = Kind::kUnfinished, .begin = begin};
    if (end > at && depth == 0) return {.kind = Kind::kSkipped, .begin = begin, .end = end};
    end = std::max(end, at + 1);
  }
  if (depth > 0) return {.kind = Kind::kUnfinished, .begin = begin};
  return NothingFrom(text, from, std::max(opening_.size(), kCdataStart.size()));
}

}  // namespace skep::warehouse

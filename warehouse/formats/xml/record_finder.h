#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "warehouse/formats/format.pb.h"

namespace skep::warehouse {

// Finds an XmlFormat's records in text that may end anywhere. It checks nothing else of the XML.
class XmlRecordFinder {
 public:
  struct Found {
    enum class Kind : uint8_t {
      kRecord,
      kSkipped,     // A comment or a CDATA section.
      kUnfinished,  // One of those starts at `begin`, and the text ends in it.
      kNothing,     // With more text, something might yet start at `begin` or later.
    };
    Kind kind;
    size_t begin;
    size_t end = 0;
  };

  explicit XmlRecordFinder(const pb::XmlFormat& format);

  // The first thing that starts at or after `from`, which is outside any record.
  [[nodiscard]] Found Next(std::string_view text, size_t from) const;
  // What every record starts with.
  [[nodiscard]] const std::string& opening() const { return opening_; }

 private:
  [[nodiscard]] Found NextBetweenMarks(std::string_view text, size_t from) const;
  [[nodiscard]] Found NextElement(std::string_view text, size_t from) const;

  bool by_element_;
  std::string opening_;
  std::string closing_;
};

}  // namespace skep::warehouse

// Turns XML records into lines of tab-separated fields:
//
//   flatten_xml -input reviews.xml -output reviews -D xml.record=review -D xml.fields=@id,title,places/place
//
// A field is a path of elements below the record, which may end in an attribute. Several matches are joined by
// xml.list.separator, a comma by default. Each run of spaces, tabs and line breaks in a value becomes one space.

#include <skep/mapreduce.h>

#include <optional>

namespace {

namespace mr = skep::mapreduce;

constexpr std::string_view kBlanks = " \t\r\n";

// Removes from `text`, and returns, what comes before `mark`. The mark goes too.
std::string_view TakeUntil(std::string_view& text, std::string_view mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(before.size() + mark.size(), text.size()));
  return before;
}

bool Take(std::string_view& text, std::string_view start) {
  if (text.size() < start.size() || !std::equal(start.begin(), start.end(), text.begin())) return false;
  text.remove_prefix(start.size());
  return true;
}

void SkipBlanks(std::string_view& text) { text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size())); }

std::string_view TakeName(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_of(" \t\r\n=/>"));
  text.remove_prefix(name.size());
  SkipBlanks(text);
  return name;
}

std::string Utf8(uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  std::string bytes;
  uint32_t lead_room = 0x3F;
  for (; code > lead_room; code >>= 6U, lead_room >>= 1U) bytes.insert(0, 1, static_cast<char>(0x80U | (code & 0x3FU)));
  return static_cast<char>((~lead_room << 1U) | code) + bytes;
}

// What stands between & and ;.
std::optional<std::string> Entity(std::string_view name) {
  static const std::map<std::string_view, std::string> kNamed = {
      {"lt", "<"}, {"gt", ">"}, {"amp", "&"}, {"quot", "\""}, {"apos", "'"}};
  if (const auto named = kNamed.find(name); named != kNamed.end()) return named->second;
  if (!Take(name, "#")) return std::nullopt;
  const int base = Take(name, "x") ? 16 : 10;
  uint32_t code = 0;
  const std::string digits(name);
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
  if (*end != '\0' || code == 0 || code > 0x10FFFF) return std::nullopt;
  return Utf8(code);
}

// An ampersand that starts no known entity stays as it is.
std::string Unescape(std::string_view text) {
  constexpr size_t kLongestEntity = 10;
  std::string plain;
  while (!text.empty()) {
    const size_t end = text.front() == '&' ? text.substr(0, kLongestEntity).find(';') : std::string_view::npos;
    const auto entity = end == std::string_view::npos ? std::nullopt : Entity(text.substr(1, end - 1));
    entity ? plain += * entity : plain += text.front();
    text.remove_prefix(entity ? end + 1 : 1);
  }
  return plain;
}

class Flatten : public mr::Mapper {
  struct Field {
    std::string path;  // As "/places/place" or "/@id".
    std::vector<std::string> values;
  };

  void Start(mr::Context& /*context*/) override {
    separator_ = mr::Context::Setting("xml.list.separator", ",");
    const std::string paths = mr::Context::Setting("xml.fields");
    for (std::string_view rest = paths; !rest.empty();)
      fields_.push_back({"/" + std::string(TakeUntil(rest, ",")), {}});
    if (fields_.empty()) throw std::invalid_argument("name the fields, as in -D xml.fields=@id,title");
  }

  void Map(std::string_view xml, mr::Context& context) override {
    path_.clear();
    Take(xml, "<");
    ReadTag(xml, /*is_record=*/true);
    while (!xml.empty()) {
      AddText(Unescape(TakeUntil(xml, "<")));
      if (Take(xml, "![CDATA[")) {
        AddText(TakeUntil(xml, "]]>"));
      } else if (Take(xml, "!--")) {
        TakeUntil(xml, "-->");
      } else if (Take(xml, "?")) {
        TakeUntil(xml, "?>");
      } else if (Take(xml, "/")) {
        Close(TakeName(xml));
        TakeUntil(xml, ">");
      } else {
        ReadTag(xml, /*is_record=*/false);
      }
    }
    context.Emit(TakeLine());
  }

  void ReadTag(std::string_view& xml, bool is_record) {
    const std::string_view name = TakeName(xml);
    is_record ? record_ = name : path_.append("/").append(name);
    AddValue(path_, "");
    while (!xml.empty() && xml.front() != '/' && xml.front() != '>') {
      const std::string attribute = path_ + "/@" + std::string(TakeName(xml));
      const bool has_value = Take(xml, "=");
      SkipBlanks(xml);
      const std::string_view quote = xml.substr(0, 1);
      if (!has_value || (!Take(xml, "\"") && !Take(xml, "'"))) Refuse(attribute + " has no quoted value");
      AddValue(attribute, Unescape(TakeUntil(xml, quote)));
      SkipBlanks(xml);
    }
    if (Take(xml, "/")) Close(name);
    Take(xml, ">");
  }

  void Close(std::string_view name) {
    const size_t slash = path_.rfind('/');
    const std::string open = path_.empty() ? record_ : path_.substr(slash + 1);
    if (name != open) Refuse("</" + std::string(name) + "> closes <" + open + ">");
    if (!path_.empty()) path_.resize(slash);
  }

  [[noreturn]] void Refuse(const std::string& fault) const {
    throw std::runtime_error("a <" + record_ + "> is not well-formed: " + fault);
  }

  void AddValue(const std::string& path, const std::string& value) {
    for (Field& field : fields_) {
      if (field.path == path) field.values.push_back(value);
    }
  }

  // An element's value holds the text of those inside it.
  void AddText(std::string_view text) {
    for (Field& field : fields_) {
      std::string_view below = path_;
      if (Take(below, field.path) && (below.empty() || below.front() == '/')) field.values.back() += text;
    }
  }

  std::string TakeLine() {
    std::string line;
    for (Field& field : fields_) {
      if (&field != &fields_.front()) line += '\t';
      for (const std::string& value : field.values) {
        if (&value != &field.values.front()) line += separator_;
        std::string_view rest = value;
        for (SkipBlanks(rest); !rest.empty();) {
          const std::string_view word = rest.substr(0, rest.find_first_of(kBlanks));
          rest.remove_prefix(word.size());
          SkipBlanks(rest);
          line.append(word).append(rest.empty() ? "" : " ");
        }
      }
      field.values.clear();
    }
    return line;
  }

  std::vector<Field> fields_;
  std::string separator_;
  std::string record_;
  std::string path_;  // Of the open elements below the record.
};

}  // namespace

int main(int argc, char** argv) {
  Flatten mapper;
  mr::Job job;
  job.mapper = &mapper;
  job.options = {"-numReduceTasks", "0", "-inputreader",
                 "StreamXmlRecordReader,begin=<${xml.record}>,end=</${xml.record}>"};
  return mr::Run(job, argc, argv);
}

// Text as Pig converts it to its other types. What does not parse is NULL.

#include <absl/strings/str_split.h>

#include <utility>
#include <vector>

#include "common/text.h"
#include "mrexec/functions/cast.h"
#include "mrexec/functions/maps.h"
#include "mrexec/functions/pig/pig_functions.h"
#include "mrexec/functions/string_list.h"
#include "warehouse/types/value_text.h"

namespace skep::mrexec {
namespace {

Result<ArrayPtr> ParseTexts(const ArrayPtr& texts, const Type& type);

std::optional<std::string_view> UnlessEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Cuts what lies between `brackets` at the commas that no other brackets enclose. False if it has another form.
bool CutParts(std::string_view text, std::string_view brackets, std::vector<std::string_view>& parts) {
  parts.clear();
  text = Trim(text);
  if (text.size() < 2 || text.front() != brackets.front() || text.back() != brackets.back()) return false;
  text = text.substr(1, text.size() - 2);
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '(' || c == '{' || c == '[') ++depth;
    if ((c == ')' || c == '}' || c == ']') && depth > 0) --depth;
    if (c != ',' || depth > 0) continue;
    parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  if (!text.empty()) parts.push_back(text.substr(start));
  return true;
}

// Gathers the texts of the parts of tuples, bags or maps, and then parses each kind of part all at once.
class NestedParser {
 public:
  NestedParser(const Type& type, int64_t rows) : type_(type), validity_(rows), children_(type.fields().size()) {}

  void Add(int64_t row, std::string_view text) {
    if (!Cut(text)) {
      validity_.SetNull(row);
      parts_.clear();
    }
    if (type_.kind() == TypeKind::kStruct) parts_.resize(children_.size());
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (type_.kind() == TypeKind::kMap) {
        const size_t mark = parts_[i].find('#');
        children_[0].Add(parts_[i].substr(0, mark));
        children_[1].Add(UnlessEmpty(parts_[i].substr(mark + 1)));
      } else {
        children_[type_.kind() == TypeKind::kStruct ? i : 0].Add(UnlessEmpty(parts_[i]));
      }
    }
    offsets_.push_back(children_[0].size());
  }

  Result<ArrayPtr> Finish() && {
    std::vector<ArrayPtr> arrays;
    for (size_t i = 0; i < children_.size(); ++i) {
      TRY_ASSIGN(const ArrayPtr texts, std::move(children_[i]).Finish());
      TRY_ASSIGN(arrays.emplace_back(), ParseTexts(texts, type_.fields()[i].type));
    }
    if (type_.kind() == TypeKind::kStruct) return warehouse::MakeStruct(type_, validity_, arrays);
    if (type_.kind() == TypeKind::kMap) return MakeMaps(type_, validity_, offsets_, arrays[0], arrays[1]);
    return warehouse::MakeCollection(type_, validity_, offsets_, arrays);
  }

 private:
  bool Cut(std::string_view text) {
    if (type_.kind() == TypeKind::kMap) {
      return CutParts(text, "[]", parts_) && std::ranges::all_of(parts_, [](auto part) { return part.contains('#'); });
    }
    if (type_.kind() == TypeKind::kStruct || type_.element().IsPrimitive()) return CutParts(text, "()", parts_);
    return CutParts(text, "{}", parts_) &&
           std::ranges::all_of(parts_, [](auto part) { return Trim(part).starts_with('('); });
  }

  const Type& type_;
  warehouse::Validity validity_;
  std::vector<StringList> children_;
  std::vector<int32_t> offsets_{0};
  std::vector<std::string_view> parts_;
};

template <typename T>
std::optional<T> ParseLoosely(std::string_view text) {
  const std::optional<int64_t> value = warehouse::ParseLooseInteger(text);
  return value && std::in_range<T>(*value) ? std::optional(static_cast<T>(*value)) : std::nullopt;
}

Result<ArrayPtr> ParseTexts(const ArrayPtr& texts, const Type& type) {
  const int64_t rows = texts->length();
  if (rows == 0) return warehouse::MakeNulls(type, 0);
  const auto each = [&](auto parse) {
    const Vector all{.array = texts};
    return MapRows<std::string_view>(type, {&all, 1}, rows, parse);
  };
  if (type.kind() == TypeKind::kString) return texts;
  if (type.kind() == TypeKind::kInt) return each(ParseLoosely<int32_t>);
  if (type.kind() == TypeKind::kBigInt) return each(ParseLoosely<int64_t>);
  if (type.kind() == TypeKind::kBoolean) return each(warehouse::ParseBoolean);
  if (type.kind() == TypeKind::kTimestamp) return each(ParseIsoTime);
  if (type.IsPrimitive()) return CastPrimitives(texts, Type(TypeKind::kString), type, Overflow::kNull);

  const warehouse::StringView values(*texts);
  const warehouse::NullView nulls(*texts);
  NestedParser parser(type, rows);
  for (int64_t row = 0; row < rows; ++row) parser.Add(row, nulls[row] ? "" : values[row]);
  return std::move(parser).Finish();
}

Result<ExprPtr> BindParse(Call& call) {
  TRY(call.CheckCount(2, 2));
  TRY(call.Convert(0, TypeKind::kString));
  const Type type = call.type(1);
  return call.Finish(type, [type](Vectors args, int64_t rows) {
    return args[0].Expand(rows).and_then([&](const ArrayPtr& texts) { return ParseTexts(texts, type); });
  });
}

struct LineField {
  static constexpr Doc kDoc{"pig.field", "pig.field(line, separator, n)", "Field n of a line, counted from 0."};
  std::optional<std::string_view> operator()(std::string_view line, std::string_view separator, int32_t n) const {
    for (; n > 0; --n) {
      const size_t end = line.find(separator);
      if (end == std::string_view::npos) return std::nullopt;
      line.remove_prefix(end + separator.size());
    }
    return UnlessEmpty(line.substr(0, line.find(separator)));
  }
};

Result<ExprPtr> BindFields(Call& call) {
  TRY(ConvertArguments(call, {TypeKind::kString, TypeKind::kString}, 0));
  TRY_ASSIGN(const std::string_view separator, call.ConstantString(1));
  const Type type = Type::Array(Type(TypeKind::kString));
  return call.Finish(type, [type, separator = std::string(separator)](Vectors args, int64_t rows) -> Result<ArrayPtr> {
    const ArgumentReader<std::string_view> lines(args, 0);
    StringList fields;
    std::vector<int32_t> offsets{0};
    for (int64_t row = 0; row < rows; ++row) {
      for (const std::string_view field : absl::StrSplit(lines[row], separator)) fields.Add(UnlessEmpty(field));
      offsets.push_back(fields.size());
    }
    TRY_ASSIGN(ArrayPtr elements, std::move(fields).Finish());
    return warehouse::MakeCollection(type, CombineNulls(args, rows), offsets, {std::move(elements)});
  });
}

// The arguments are the scanned fields of a CSV row, which are NULL from its end on. So the last must be.
Result<ExprPtr> BindCsvFields(Call& call) {
  TRY(call.CheckCount(1, SIZE_MAX));
  for (size_t i = 0; i < call.args.size(); ++i) TRY(call.Convert(i, TypeKind::kString));
  const Type type = Type::Array(Type(TypeKind::kString));
  return call.Finish(type, [type](Vectors args, int64_t rows) -> Result<ArrayPtr> {
    StringList fields;
    std::vector<int32_t> offsets{0};
    for (int64_t row = 0; row < rows; ++row) {
      for (size_t i = 0; !warehouse::NullView(*args[i].array)[row & args[i].mask()]; ++i) {
        if (i + 1 == args.size()) {
          return Fail(Code::kLimitExceeded, "a CSV row has more than {} fields; give a schema with AS", i);
        }
        fields.Add(UnlessEmpty(ArgumentReader<std::string_view>(args, i)[row]));
      }
      offsets.push_back(fields.size());
    }
    TRY_ASSIGN(ArrayPtr elements, std::move(fields).Finish());
    return warehouse::MakeCollection(type, warehouse::Validity(rows), offsets, {std::move(elements)});
  });
}

// Pig drops every line break. One that alone parts two words or attributes becomes a space here.
struct JoinXmlLines {
  static constexpr Doc kDoc{"pig.xmlline", "pig.xmlline(xml)", "An element on one line, as XMLLoader gives it."};
  std::string_view operator()(std::string_view xml) {
    line.clear();
    for (const std::string_view part : absl::StrSplit(xml, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
      if (!line.empty() && !std::string_view("> \t").contains(line.back()) &&
          !std::string_view("< \t").contains(part.front())) {
        line += ' ';
      }
      line += part;
    }
    return line;
  }
  std::string line;
};

}  // namespace

void RegisterPigParsing(Registry& registry) {
  registry.Add({"pig.parse", "pig.parse(s, like)", "s as a value of the type of the second argument."}, BindParse);
  registry.Add({"pig.fields", "pig.fields(line, separator)", "A line's fields, with NULL for an empty one."},
               BindFields);
  registry.Add({"pig.csvfields", "pig.csvfields(field, ...)", "The fields before the first NULL."}, BindCsvFields);
  registry.Add<LineField>();
  registry.Add<JoinXmlLines>();
}

}  // namespace skep::mrexec

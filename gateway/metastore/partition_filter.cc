#include "gateway/metastore/partition_filter.h"

#include <fnmatch.h>

#include "common/text.h"

namespace skep::gateway::metastore {
namespace {

using warehouse::Type;
using warehouse::TypeKind;

// A literal may lie outside the key's own type, as in `month < 1000` for a TINYINT.
Type Widest(const Type& type) {
  if (type.IsInteger()) return Type(TypeKind::kBigInt);
  return type.kind() == TypeKind::kVarchar ? Type(TypeKind::kString) : type;
}

// Spark writes `.*` for any text, and does not escape the rest.
std::string GlobOfLike(std::string_view pattern) {
  std::string glob;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern.substr(i).starts_with(".*") || pattern[i] == '%') {
      glob += '*';
      i += pattern[i] == '.' ? 1 : 0;
    } else {
      glob += pattern[i] == '.' ? std::string("?") : std::string{'\\', pattern[i]};
    }
  }
  return glob;
}

}  // namespace

class PartitionFilter::Parser {
 public:
  Parser(std::string_view text, const pb::Table& table, std::vector<warehouse::Column> keys)
      : text_(text), table_(table), keys_(std::move(keys)) {
    Advance();
  }

  Result<PartitionFilter> Whole() {
    if (token_.empty()) return PartitionFilter();
    TRY_ASSIGN(PartitionFilter filter, Chain(Kind::kOr, 0));
    if (!token_.empty()) return Expected("AND or OR");
    return filter;
  }

 private:
  void Advance() {
    constexpr std::string_view kBlanks = " \t\r\n";
    const size_t start = std::min(text_.find_first_not_of(kBlanks, end_), text_.size());
    const std::string_view rest = text_.substr(start);
    size_t size = rest.find_first_of(" \t\r\n\"'(),<>=!");
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      size = std::min(rest.find(rest.front(), 1), rest.size() - 1) + 1;
    } else if (size == 0) {
      size = std::max<size_t>(rest.find_first_not_of("<>=!"), 1);
    }
    token_ = rest.substr(0, size);
    end_ = start + token_.size();
  }

  bool Take(std::string_view word) {
    if (!EqualsIgnoreCase(token_, word)) return false;
    Advance();
    return true;
  }

  std::unexpected<Error> Expected(std::string_view what) const {
    return Fail(Code::kInvalidArgument, "the partition filter needs {} at character {}, not '{}'", what,
                end_ - token_.size() + 1, token_.substr(0, 100));
  }

  std::optional<int> KeyHere() const {
    const bool quoted = token_.size() > 2 && token_.starts_with('`');
    return warehouse::FindColumn(table_.partition_keys(),
                                 ToLower(quoted ? token_.substr(1, token_.size() - 2) : token_));
  }

  Result<int> Key() {
    const std::optional<int> key = KeyHere();
    if (!key) return Expected(Format("a partition key of {}", warehouse::Describe(table_)));
    Advance();
    return *key;
  }

  Result<std::string_view> Literal() {
    if (!Take("date")) Take("timestamp");
    const std::string_view literal = token_;
    const bool quoted = literal.size() > 1 && (literal[0] == '"' || literal[0] == '\'') && literal.back() == literal[0];
    const bool bare = !literal.empty() && (std::isdigit(static_cast<uint8_t>(literal[0])) != 0 || literal[0] == '-');
    if (!quoted && !bare) return Expected("a value");
    Advance();
    return quoted ? literal.substr(1, literal.size() - 2) : literal;
  }

  Result<std::string> Operator() {
    for (const char* orders : {"=", "<", ">", "<=", ">=", "<>"}) {
      if (Take(orders)) return orders;
    }
    if (Take("!=")) return "<>";
    return Expected("a comparison");
  }

  Result<PartitionFilter> Compare(int key, std::string orders, std::string_view literal) const {
    PartitionFilter test;
    test.kind_ = Kind::kCompare;
    test.key_ = key;
    test.type_ = Widest(keys_[key].type);
    test.orders_ = std::move(orders);
    TRY_ASSIGN(test.value_, WithContext(warehouse::NormalizePartitionValue(literal, test.type_), keys_[key].name));
    // Only to `=` does the empty string stand for the partition that holds it.
    if (literal.empty() && test.type_.IsString() && test.orders_ != "=") test.value_ = "";
    return test;
  }

  Result<PartitionFilter> CompareWithNext(int key, std::string orders) {
    TRY_ASSIGN(const std::string_view literal, Literal());
    return Compare(key, std::move(orders), literal);
  }

  Result<PartitionFilter> Mirrored() {
    TRY_ASSIGN(const std::string_view literal, Literal().or_else([&](const Error&) -> Result<std::string_view> {
      return std::unexpected(Key().error());
    }));
    TRY_ASSIGN(std::string orders, Operator());
    for (char& order : orders) order = "<=>"[2 - (order - '<')];
    TRY_ASSIGN(const int key, Key());
    return Compare(key, std::move(orders), literal);
  }

  Result<PartitionFilter> Between(int key, bool negated) {
    PartitionFilter range;
    range.kind_ = negated ? Kind::kOr : Kind::kAnd;
    TRY_ASSIGN(range.operands_.emplace_back(), CompareWithNext(key, negated ? "<" : ">="));
    if (!Take("and")) return Expected("AND");
    TRY_ASSIGN(range.operands_.emplace_back(), CompareWithNext(key, negated ? ">" : "<="));
    return range;
  }

  Result<PartitionFilter> In(int key, bool negated) {
    PartitionFilter choices;
    choices.kind_ = negated ? Kind::kAnd : Kind::kOr;
    if (!Take("(")) return Expected("(");
    do {
      TRY_ASSIGN(choices.operands_.emplace_back(), CompareWithNext(key, negated ? "<>" : "="));
    } while (Take(","));
    if (!Take(")")) return Expected(")");
    return choices;
  }

  Result<PartitionFilter> Test(int key) {
    const bool negated = Take("not");
    if (Take("between")) return Between(key, negated);
    if (Take("in")) return In(key, negated);
    if (negated) return Expected("BETWEEN or IN");
    if (!Take("like")) {
      TRY_ASSIGN(std::string orders, Operator());
      return CompareWithNext(key, std::move(orders));
    }
    PartitionFilter like;
    like.kind_ = Kind::kLike;
    like.key_ = key;
    TRY_ASSIGN(like.value_, Literal().transform(GlobOfLike));
    return like;
  }

  Result<PartitionFilter> Operand(int depth) {
    if (!Take("(")) return KeyHere() ? Test(*Key()) : Mirrored();
    // As in `(month) in (1, 2)`.
    if (KeyHere() && Trim(text_.substr(end_, 8)).starts_with(')')) {
      const int key = *Key();
      Advance();
      return Test(key);
    }
    if (depth == kMaxDepth) return Fail(Code::kLimitExceeded, "the partition filter is over {} deep", kMaxDepth);
    TRY_ASSIGN(PartitionFilter inner, Chain(Kind::kOr, depth + 1));
    if (!Take(")")) return Expected(")");
    return inner;
  }

  Result<PartitionFilter> Chain(Kind kind, int depth) {
    PartitionFilter chain;
    chain.kind_ = kind;
    do {
      TRY_ASSIGN(chain.operands_.emplace_back(), kind == Kind::kOr ? Chain(Kind::kAnd, depth) : Operand(depth));
    } while (Take(kind == Kind::kOr ? "or" : "and"));
    return chain.operands_.size() == 1 ? std::move(chain.operands_.front()) : std::move(chain);
  }

  const std::string_view text_;
  const pb::Table& table_;
  const std::vector<warehouse::Column> keys_;
  std::string_view token_;  // Empty at the end.
  size_t end_ = 0;
};

Result<PartitionFilter> PartitionFilter::Parse(std::string_view text, const pb::Table& table) {
  constexpr size_t kMaxBytes = 1 << 20;
  if (text.size() > kMaxBytes) return Fail(Code::kLimitExceeded, "the partition filter is over {} bytes", kMaxBytes);
  TRY_ASSIGN(std::vector<warehouse::Column> keys, warehouse::TypedColumns(table.partition_keys()));
  return Parser(text, table, std::move(keys)).Whole();
}

bool PartitionFilter::Matches(const warehouse::PartitionValues& values) const {
  const auto matches = [&](const PartitionFilter& operand) { return operand.Matches(values); };
  if (kind_ == Kind::kAnd) return std::ranges::all_of(operands_, matches);
  if (kind_ == Kind::kOr) return std::ranges::any_of(operands_, matches);
  const warehouse::PartitionValue& value = values[key_];
  if (!value_) return value ? orders_ == "<>" || orders_ == "><" : orders_ == "=";
  if (!value) return false;
  if (kind_ == Kind::kLike) return fnmatch(value_->c_str(), value->c_str(), 0) == 0;
  const std::partial_ordering order = warehouse::ComparePartitionValues(*value, *value_, type_);
  return (order < 0 && orders_.contains('<')) || (order == 0 && orders_.contains('=')) ||
         (order > 0 && orders_.contains('>'));
}

void PartitionFilter::FindEqualities(std::map<int, warehouse::PartitionValue>& by_key) const {
  if (kind_ == Kind::kCompare && orders_ == "=") by_key.emplace(key_, value_);
  if (kind_ != Kind::kAnd) return;
  for (const PartitionFilter& operand : operands_) operand.FindEqualities(by_key);
}

warehouse::PartitionValues PartitionFilter::Leading() const {
  std::map<int, warehouse::PartitionValue> by_key;
  FindEqualities(by_key);
  warehouse::PartitionValues leading;
  for (int key = 0; by_key.contains(key); ++key) leading.push_back(by_key[key]);
  return leading;
}

}  // namespace skep::gateway::metastore

#include "shell/sqoop/selection.h"

#include "common/text.h"

namespace skep::sqoop {
namespace {

using ingest::DatabaseColumn;
using ingest::ValueKind;

constexpr std::string_view kConditions = "$CONDITIONS";
constexpr int64_t kDefaultParts = 4;
constexpr int64_t kMostParts = 128;

std::string WithConditions(std::string query, std::string_view condition) {
  for (size_t at = 0; (at = query.find(kConditions, at)) != std::string::npos; at += condition.size()) {
    query.replace(at, kConditions.size(), condition);
  }
  return query;
}

// A column, or an expression, by which rows are told apart.
struct Key {
  std::string sql;
  ValueKind kind = ValueKind::kText;
  bool is_inside = false;  // Of a query that does not select it.
};

class Selector {
 public:
  Selector(const Invocation& invocation, ingest::Database& database)
      : invocation_(invocation), arguments_(invocation.arguments), database_(database) {}

  Result<Selection> Select(const std::optional<std::string>& table, bool without_rows) {
    TRY(table ? UseTable(*table) : UseQuery());
    Selection selection;
    TRY_ASSIGN(selection.columns, database_.ColumnsOf(table ? Query("1 = 0") : WithConditions(query_, "(1 = 0)")));
    if (!table) all_columns_ = selection.columns;
    if (arguments_.Has("incremental")) {
      TRY_ASSIGN(selection.last_value, TakeOnlyNewRows());
    }
    selection.whole_query = Query("");
    if (without_rows) return selection;
    TRY_ASSIGN(selection.part_queries, Split());
    return selection;
  }

 private:
  Result<void> UseTable(const std::string& table) {
    TRY_ASSIGN(table_, QuoteTable(database_, table));
    TRY_ASSIGN(all_columns_, database_.ColumnsOf(Format("SELECT * FROM {} WHERE 1 = 0", table_)));
    std::vector<std::string> names;
    for (const std::string& name : arguments_.List("columns")) {
      TRY_ASSIGN(const DatabaseColumn column, WithContext(RequireColumn(all_columns_, name), "--columns"));
      names.push_back(database_.QuoteName(column.name));
    }
    if (!names.empty()) outputs_ = Join(names, ", ");
    // The line break ends any comment.
    if (const auto where = arguments_.Find("where")) filters_.push_back(Format("({}\n)", *where));
    return {};
  }

  Result<void> UseQuery() {
    TRY(arguments_.RefuseBoth("query", "where"));
    TRY(arguments_.RefuseBoth("query", "columns"));
    query_ = Trim(arguments_.Find("query").value_or(""));
    if (query_.ends_with(';')) query_.pop_back();
    if (query_.contains(kConditions)) return {};
    return Fail(Code::kInvalidArgument,
                "--query must have $CONDITIONS in its WHERE clause; in a shell's double quotes, write \\$CONDITIONS");
  }

  // Conditions go around a query, not into it, so that an OR, a GROUP BY or a LIMIT there keeps its meaning.
  std::string Query(const std::string& condition, const std::string& outputs = "",
                    std::string_view inside = "1 = 1") const {
    std::vector<std::string> conditions = filters_;
    if (!condition.empty()) conditions.push_back(Format("({})", condition));
    std::string inner = WithConditions(query_, Format("({})", inside));
    if (table_.empty() && conditions.empty() && outputs.empty()) return inner;
    return Format("SELECT {} FROM {}{}{}", outputs.empty() ? outputs_ : outputs,
                  table_.empty() ? Format("({}\n) t1", inner) : table_, conditions.empty() ? "" : " WHERE ",
                  Join(conditions, " AND "));
  }

  Result<Key> FindKey(const std::string& option, const std::string& name) const {
    const DatabaseColumn* column = FindColumn(all_columns_, name);
    if (column == nullptr && table_.empty()) column = FindColumn(all_columns_, name.substr(name.rfind('.') + 1));
    if (column != nullptr) return Key{database_.QuoteName(column->name), column->kind};
    if (table_.empty() && option == "split-by" && arguments_.Has("boundary-query")) return Key{name, {}, true};
    if (!name.contains('(')) TRY(WithContext(RequireColumn(all_columns_, name), "--" + option));
    TRY_ASSIGN(const auto described, database_.ColumnsOf(Query("1 = 0", name)));
    return Key{name, described.front().kind};
  }

  Result<std::string> Compare(const Key& key, std::string_view relation, std::string_view value) const {
    std::string condition = Format("{} {} ", key.sql, relation);
    TRY(database_.AppendLiteral(condition, value, key.kind));
    return condition;
  }

  Result<std::optional<std::string>> TakeOnlyNewRows() {
    if (arguments_.Find("incremental") != "append") {
      return Fail(Code::kUnsupported, "--incremental {} is not supported; append is", *arguments_.Find("incremental"));
    }
    TRY_ASSIGN(const std::string name, arguments_.Require("check-column"));
    TRY_ASSIGN(const Key key, FindKey("check-column", name));
    const std::optional<std::string> last = arguments_.Find("last-value");
    if (last) {
      TRY_ASSIGN(filters_.emplace_back(), Compare(key, ">", *last));
    }
    TRY_ASSIGN(const auto most, database_.Values(Query("", Format("MAX({})", key.sql))));
    TRY_ASSIGN(filters_.emplace_back(), most.at(0) ? Compare(key, "<=", *most[0]) : "1 = 0");
    return most[0] ? most[0] : last;
  }

  // Nullopt for an import in one part.
  Result<std::optional<Key>> ChooseSplitKey(int64_t parts) const {
    std::optional<std::string> name = arguments_.Find("split-by");
    const bool may_be_one = arguments_.Has("autoreset-to-one-mapper") || !arguments_.Has("num-mappers");
    if (parts == 1 && (!name || !arguments_.Has("boundary-query"))) return std::nullopt;
    if (!name && !table_.empty()) {
      TRY_ASSIGN(name, database_.FirstKeyColumn(table_));
    }
    if (name) return FindKey("split-by", *name);
    if (!may_be_one)
      return Fail(Code::kInvalidArgument, "there is no primary key to split by; give --split-by or -m 1");
    invocation_.Remark("There is no primary key and no --split-by, so the rows come in one part");
    return std::nullopt;
  }

  // The values at which later parts start. Integers are cut into even ranges, as Sqoop cuts them, and others by rank.
  Result<std::vector<std::string>> FindCuts(const Key& key, std::span<const std::optional<std::string>> ends,
                                            int64_t parts, const std::string& range) const {
    std::vector<std::string> cuts;
    const std::optional<int64_t> least = ParseInt(ends[0].value_or(""));
    const std::optional<int64_t> most = ParseInt(ends[1].value_or(""));
    if (least && most) {
      const __int128_t span = __int128_t{*most} - *least + 1;
      for (int64_t i = 1; i < std::min<__int128_t>(parts, span); ++i) {
        cuts.push_back(std::to_string(static_cast<int64_t>(*least + (span * i / std::min<__int128_t>(parts, span)))));
      }
      return cuts;
    }
    if (key.is_inside) return cuts;
    TRY_ASSIGN(const auto counted, database_.Values(Query(range, Format("COUNT({})", key.sql))));
    const int64_t count = ParseInt(counted.at(0).value_or("")).value_or(0);
    const std::string sorted =
        Query(Format("{} IS NOT NULL{}{}", key.sql, range.empty() ? "" : " AND ", range), key.sql);
    for (int64_t i = 1; i < std::min(parts, count); ++i) {
      TRY_ASSIGN(const auto cut, database_.Values(Format("{} ORDER BY 1 LIMIT 1 OFFSET {}", sorted,
                                                         count * i / std::min(parts, count))));
      if (!cut.empty() && cut[0] && (cuts.empty() || cuts.back() != *cut[0])) cuts.push_back(*cut[0]);
    }
    return cuts;
  }

  Result<std::vector<std::string>> Split() const {
    const std::optional<std::string> given = arguments_.Find("num-mappers");
    const int64_t parts = given ? ParseInt(*given).value_or(0) : kDefaultParts;
    if (parts < 1 || parts > kMostParts) return Fail(Code::kInvalidArgument, "-m takes 1 to {}", kMostParts);
    TRY_ASSIGN(const std::optional<Key> key, ChooseSplitKey(parts));
    if (!key) return std::vector{Query("")};

    // As in Sqoop, rows beyond the ends that a boundary query gives are left out.
    std::vector<std::optional<std::string>> ends(2);
    std::string range;
    if (const std::optional<std::string> boundary = arguments_.Find("boundary-query")) {
      TRY_ASSIGN(ends, database_.Values(*boundary));
      if (ends.size() != 2) return Fail(Code::kInvalidArgument, "--boundary-query must give one row of two values");
      TRY_ASSIGN(const std::string above, ends[0] ? Compare(*key, ">=", *ends[0]) : "1 = 1");
      TRY_ASSIGN(const std::string below, ends[1] ? Compare(*key, "<=", *ends[1]) : "1 = 1");
      range = Format("({} IS NULL OR {} AND {})", key->sql, above, below);
    } else if (key->kind == ValueKind::kInteger) {
      TRY_ASSIGN(ends, database_.Values(Query("", Format("MIN({0}), MAX({0})", key->sql))));
    }
    TRY_ASSIGN(const std::vector<std::string> cuts, FindCuts(*key, ends, parts, range));

    // A part rules out every earlier one, so the parts tile the rows however the database orders the cuts.
    std::vector<std::string> earlier = {range.empty() ? "1 = 1" : range};
    std::vector<std::string> queries;
    for (size_t i = 0; i <= cuts.size(); ++i) {
      std::string condition = Join(earlier, " AND ");
      if (i < cuts.size()) {
        TRY_ASSIGN(const std::string below, Compare(*key, "<", cuts[i]));
        condition += i == 0 ? Format(" AND ({} OR {} IS NULL)", below, key->sql) : " AND " + below;
        TRY_ASSIGN(earlier.emplace_back(), Compare(*key, ">=", cuts[i]));
      }
      queries.push_back(key->is_inside ? Query("", "", condition) : Query(condition));
    }
    return queries;
  }

  const Invocation& invocation_;
  const Arguments& arguments_;
  ingest::Database& database_;
  std::string table_;  // Quoted; empty for a query.
  std::string query_;
  std::string outputs_ = "*";
  std::vector<std::string> filters_;
  ingest::DatabaseColumns all_columns_;
};

}  // namespace

Result<Selection> Select(const Invocation& invocation, ingest::Database& database,
                         const std::optional<std::string>& table, bool without_rows) {
  return Selector(invocation, database).Select(table, without_rows);
}

}  // namespace skep::sqoop

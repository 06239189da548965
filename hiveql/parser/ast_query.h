#pragma once

// The syntax tree of queries and expressions. Names are in lower case and strings are unescaped.
// Subtrees behind a pointer are immutable, so a query is cheap to copy.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "hiveql/parser/position.h"
#include "warehouse/types/type.h"

namespace skep::hiveql {
struct BindContext;
struct Relation;
}  // namespace skep::hiveql

namespace skep::hiveql::ast {

struct Name {
  std::string text;
  Position position;
};

struct TableName {
  std::string database;  // Empty for the session's current one.
  std::string name;
  Position position;
};

struct Query;
using QueryPtr = std::shared_ptr<const Query>;
struct Window;

// A call that users cannot name: a struct of all the columns of FROM.
inline constexpr std::string_view kWholeRow = "whole row";
// The text of a star that the parser made up.
inline constexpr std::string_view kUnwritten = "unwritten";

struct Expr {
  enum class Kind : uint8_t {
    kNull,
    kLiteral,   // `text` read as a value of `type`.
    kColumn,    // `text` is a column or a table's alias.
    kField,     // args[0].`text`: a struct's field, or a table's column.
    kStar,      // `*`, or args[0].`*`.
    kCast,      // args[0] as `type`.
    kCall,      // The function or operator `text`. AND and OR take a whole chain as their arguments.
    kSubquery,  // The one value of `query`.
    kExists,    // Whether `query` has rows.
    kAny,       // Whether the comparison `text` holds between args[0] and some row of `query`. IN is = ANY.
  };
  Kind kind = Kind::kNull;
  bool distinct = false;  // count(DISTINCT x)
  bool filtered = false;  // FILTER (WHERE ...), which is already written into the first argument.
  int height = 1;         // Of this tree. The parser bounds it, so that walking the tree cannot exhaust the stack.
  Position position;
  std::string text;
  std::vector<Expr> args;
  std::shared_ptr<const warehouse::Type> type;
  QueryPtr query;
  std::shared_ptr<const Window> over;
};

struct OrderKey {
  Expr expr;
  bool descending = false;
  bool nulls_first = true;  // As written, or else Hive's default: NULL is the least value.
};

struct Frame {
  bool by_value = false;  // RANGE, rather than ROWS.
  // From the current row, negative for PRECEDING. Absent for UNBOUNDED.
  std::optional<int64_t> start;
  std::optional<int64_t> end;

  bool operator==(const Frame&) const = default;
};

struct Window {
  std::optional<Name> base;  // A window of the WINDOW clause, which gives the parts that are missing here.
  std::vector<Expr> partition_by;
  std::vector<OrderKey> order_by;
  std::optional<Frame> frame;
};

struct NamedWindow {
  Name name;
  Window window;
};

// TABLESAMPLE (BUCKET `bucket` OUT OF `out_of` ON `on`)
struct BucketSample {
  int bucket = 1;  // From 1.
  int out_of = 1;
  std::vector<Expr> on;  // Empty for the table's own bucket columns.
  Position position;
};

// TABLESAMPLE (10 PERCENT), (100M) or (5 ROWS)
struct SizeSample {
  enum class Unit : uint8_t { kPercent, kBytes, kRows };
  Unit unit = Unit::kPercent;
  double amount = 0;
};

struct TableSource {
  TableName table;
  std::variant<std::monostate, BucketSample, SizeSample> sample;
};

struct From;
using FromPtr = std::shared_ptr<const From>;

enum class JoinKind : uint8_t { kInner, kLeft, kRight, kFull, kLeftSemi, kLeftAnti };

// Whether the right side only decides which left rows come out.
inline bool OnlyTests(JoinKind kind) { return kind == JoinKind::kLeftSemi || kind == JoinKind::kLeftAnti; }
// Whether right rows that have no match come out.
inline bool KeepsRight(JoinKind kind) { return kind == JoinKind::kRight || kind == JoinKind::kFull; }

// A cross join, or a comma, is an inner join without a condition.
struct Join {
  JoinKind kind = JoinKind::kInner;
  FromPtr left;
  FromPtr right;
  std::optional<Expr> on;
  std::vector<Name> using_columns;
};

struct LateralView {
  FromPtr input;
  bool outer = false;
  Expr call;
  std::vector<Name> columns;  // Empty for the function's own names.
};

struct From {
  std::variant<TableSource, QueryPtr, Join, LateralView> source;
  std::string alias;  // Empty for a join, and for a table that goes by its own name.
  Position position;
  std::vector<Name> columns;  // New names for the columns of a subquery.
};

struct SelectItem {
  Expr expr;
  std::vector<Name> aliases;  // Several only for a table function: explode(m) AS (k, v).
  size_t end = 0;             // The offset just past `expr`.
};

struct Transform;

struct Select {
  bool distinct = false;
  std::vector<SelectItem> items;
  std::shared_ptr<const Transform> transform;  // If set, the items are its input.
  FromPtr from;                                // Null without FROM.
  std::optional<Expr> where;
  std::vector<Expr> group_by;
  // Each lists positions in `group_by`. ROLLUP and CUBE are written out. Empty for a plain GROUP BY.
  std::vector<std::vector<size_t>> grouping_sets;
  std::optional<Expr> having;
  std::vector<NamedWindow> windows;
  std::optional<Expr> qualify;
};

// The rows of VALUES, all of one length.
struct Values {
  std::vector<std::vector<Expr>> rows;
};

enum class SetOperator : uint8_t { kUnion, kIntersect, kExcept };

// A whole chain of UNION, INTERSECT and EXCEPT. As in Hive, they apply from left to right.
struct SetChain {
  struct Link {
    SetOperator op = SetOperator::kUnion;
    bool all = false;
    QueryPtr input;
  };
  QueryPtr first;
  std::vector<Link> links;
};

struct CommonTable {
  Name name;
  std::vector<Name> columns;  // Empty for the query's own names.
  QueryPtr query;
};

// A query in another language, which makes its own logical plan.
struct Foreign {
  std::function<Result<Relation>(BindContext&)> bind;
  // If set on the first of several writes, it runs before any `bind`, and gives the rows that SharedRows stands for.
  std::function<Result<Relation>(BindContext&)> bind_shared;
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetChain, Foreign, QueryPtr> body;  // The last is a query in parentheses.
  std::vector<OrderKey> order_by;
  std::vector<Expr> distribute_by;  // CLUSTER BY fills this and the next.
  std::vector<OrderKey> sort_by;
  std::optional<int64_t> limit;
  int64_t offset = 0;
  Position position;
};

}  // namespace skep::hiveql::ast

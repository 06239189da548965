#pragma once

// The syntax tree of Pig Latin. Names keep their case, and strings are unescaped.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "hiveql/parser/ast_query.h"
#include "pig/parser/field.h"

namespace skep::pig {

using hiveql::At;
using hiveql::FailAt;
using hiveql::Position;

// As At, unless the error has its place already.
template <typename T>
Result<T> Locate(const Position& position, Result<T> result) {
  return result || result.error().message.starts_with("line ") ? std::move(result) : At(position, std::move(result));
}

namespace ast {

using hiveql::ast::JoinKind;
using hiveql::ast::Name;

struct Expr {
  enum class Form : uint8_t {
    kNull,
    kLiteral,   // `text` read as a value of `type`.
    kName,      // The field or alias `text`.
    kPosition,  // $`index`
    kRange,     // args[0] .. args[1], where kNull is an open end. A star has two of those.
    kProject,   // args[0].(args[1], ...)
    kLookup,    // args[0]#`text`
    kCast,      // args[0] as `type`.
    kOperator,  // `text`, in lower case. `?` takes pairs of a condition and a value, then a last value.
    kCall,      // The function `text`. Tuples, bags and maps in brackets call TOTUPLE, TOBAG and TOMAP.
  };
  Form form = Form::kNull;
  Position position;
  std::string text;
  std::vector<Expr> args;
  Field type;
  int index = 0;
  int height = 1;  // The parser bounds it, so that walking the tree cannot exhaust the stack.
};

// A loader, a storer, or what DEFINE names.
struct Function {
  std::string name;
  std::vector<std::string> args;
  Position position;
};

struct Load {
  std::string path;
  Function loader;
  std::vector<Field> schema;  // Empty without AS.
};

struct Copy {};

struct Filter {
  Expr condition;
};

struct Assert {
  Expr condition;
  std::string message;
};

struct Sample {
  Expr share;
};

struct Limit {
  Expr count;
};

struct Distinct {};

struct SortKey {
  Expr value;
  bool descending = false;
};

struct Order {
  std::vector<SortKey> keys;
};

struct Rank {
  std::vector<SortKey> keys;
  bool dense = false;
};

struct Item {
  Expr value;
  bool flatten = false;
  std::vector<Field> schema;  // Empty without AS.
};

struct NestedStatement;

struct Foreach {
  std::vector<NestedStatement> block;
  std::vector<Item> items;
};

// `alias = value;`, or an operator applied to the bag `value`.
struct NestedStatement {
  Name alias;
  Expr value;
  std::variant<Copy, Filter, Limit, Distinct, Order, Foreach> op;
};

struct Group {
  struct Side {
    std::vector<Expr> keys;  // Empty for ALL.
    bool inner = false;
  };
  std::vector<Side> sides;
};

struct Cube {
  struct Part {
    bool rollup = false;
    std::vector<Expr> dimensions;
  };
  std::vector<Part> parts;
};

// CROSS is a join without keys.
struct Join {
  JoinKind kind = JoinKind::kInner;
  std::vector<std::vector<Expr>> keys;  // For each input.
};

struct Union {
  bool on_schema = false;
};

struct Command {
  std::string text;
  std::vector<std::string> shipped;
  Function input;  // How rows become lines, and lines rows.
  Function output;
};

struct Stream {
  std::variant<Command, Name> command;
  std::vector<Field> schema;
};

using Operator = std::variant<Load, Copy, Filter, Assert, Sample, Limit, Distinct, Order, Rank, Foreach, Group, Cube,
                              Join, Union, Stream>;

struct Operation;

// An alias, `@` for the last one defined, or an operation in parentheses.
struct Input {
  Name alias;
  std::shared_ptr<const Operation> operation;
};

struct Operation {
  Operator op;
  std::vector<Input> inputs;
  Position position;
};

struct Assign {
  std::string alias;
  Operation operation;
};

struct Split {
  Input input;
  std::vector<std::pair<Name, Expr>> branches;  // OTHERWISE has its condition written out.
};

struct Store {
  Input input;
  std::string path;
  Function storer;
};

struct Show {
  enum class What : uint8_t { kRows, kSchema, kPlan };
  What what = What::kRows;
  Input input;
};

struct Define {
  std::string alias;
  std::variant<Function, Command> meaning;
};

struct DefineMacro {
  struct Parameter {
    std::string name;
    std::optional<std::string> fallback;
  };
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<std::string> results;
  std::string body;
  Position body_start;
};

struct CallMacro {
  std::vector<std::string> results;
  std::string name;
  std::vector<std::string> args;
};

struct Register {
  std::string path;
  std::string prefix;  // After AS.
};

struct Set {
  std::string name;
  std::optional<std::string> value;
};

struct ListAliases {};

struct Sql {
  std::string text;
};

struct Statement {
  std::variant<Assign, Split, Store, Show, Define, DefineMacro, CallMacro, Register, Set, ListAliases, Sql> node;
  Position position;
};

}  // namespace ast
}  // namespace skep::pig

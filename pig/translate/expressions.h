#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "pig/translate/bags.h"
#include "pig/translate/translator.h"

namespace skep::pig {

// The names that an expression can use: a block's aliases, then a row's fields, then those of the rows around it.
struct Scope {
  const Row& row;
  const Scope* outer = nullptr;
  std::map<std::string, Value, std::less<>> aliases;
};

// Translates the expressions of one operator over one of its inputs. A scalar that they read is joined to that input.
class Expressions {
 public:
  // Both must outlive it.
  Expressions(Step& step, Rows& input) : step_(step), input_(input) {}

  Result<Value> Bind(const ast::Expr& expr, const Scope& scope);
  // A star or a range gives several fields.
  Result<Row> BindFields(const ast::Expr& expr, const Scope& scope);
  Result<Row> BindFields(std::span<const ast::Expr> exprs, const Scope& scope);
  Result<ExprPtr> BindCondition(const ast::Expr& expr, const Scope& scope);
  Result<BagOrder> BindOrder(std::span<const ast::SortKey> keys, const Scope& scope);

 private:
  Result<Value> BindHere(const ast::Expr& expr, const Scope& scope);
  Result<Value> Project(const ast::Expr& expr, const Scope& scope);
  Result<Value> Invoke(const ast::Expr& call, const Scope& scope);
  Result<Row> Scalar(const std::string& alias);

  Step& step_;
  Rows& input_;
  std::map<std::string, Row> scalars_;
};

// The operators, by their names in the syntax tree.
Result<Value> ApplyOperator(std::string_view name, std::vector<Value> args);
Result<ExprPtr> AsCondition(const Value& value);
// A pattern that finds only a whole string that `pattern` matches.
Result<ExprPtr> WholeMatch(const ExprPtr& pattern);
// A bytearray as the number that arithmetic takes it for; anything but a number is refused.
Result<Value> AsNumber(const Value& value);

// kNotFound if there is no such function.
Result<Value> CallFunction(const ast::Function& function, Row args, const Definitions& definitions,
                           hiveql::BindContext& context);

}  // namespace skep::pig

#pragma once

// Operations on a bag in each row. On a bag that GROUP makes, they become part of its aggregation wherever they can, so
// that the bag itself is never built.

#include <functional>
#include <string_view>
#include <vector>

#include "pig/translate/value.h"

namespace skep::pig {

struct BagOrder {
  std::vector<ExprPtr> keys;
  std::string directions;  // `a` or `d` for each key.
};

// The rows that a GROUP puts in one of its bags.
struct GroupBag {
  logical::Aggregate* aggregate = nullptr;  // Already in the plan. It gains a call for each use.
  // The columns of its input are among those from `first` up to `end`.
  ColumnId first = 0;
  ColumnId end = 0;
  Row row;
  ExprPtr condition;  // Null for every row.
  bool distinct = false;
  BagOrder order;  // No keys for any order.
  ExprPtr limit;   // Null for all. Only with an order.
};

// Makes something of the fields of one of a bag's tuples. It may be called more than once.
template <typename T>
using OfTuple = std::function<Result<T>(const Row&)>;

// Each refuses a value that is not a bag.
class Bags {
 public:
  explicit Bags(ColumnSet& columns) : columns_(columns) {}

  Result<Value> Collect(GroupBag group, std::string name);

  Result<Value> Generate(const Value& bag, const OfTuple<Row>& make);
  Result<Value> Filter(const Value& bag, const OfTuple<ExprPtr>& condition);
  Result<Value> Distinct(const Value& bag);
  Result<Value> Sort(const Value& bag, const OfTuple<BagOrder>& order);
  Result<Value> Limit(const Value& bag, const ExprPtr& count);

  // Hive's aggregate `function` of `argument`.
  Result<ExprPtr> Fold(const Value& bag, std::string_view function, const OfTuple<ExprPtr>& argument);
  Result<ExprPtr> Size(const Value& bag);
  // An array of `body`.
  Result<ExprPtr> Each(const Value& bag, const OfTuple<ExprPtr>& body);

 private:
  Result<ExprPtr> AddCall(const GroupBag& group, std::string_view function, ExprPtr argument, bool distinct);

  ColumnSet& columns_;
};

}  // namespace skep::pig

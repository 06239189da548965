#include "pig/translate/bags.h"

#include <algorithm>
#include <limits>

#include "mrexec/functions/aggregate.h"

namespace skep::pig {
namespace {

Result<void> RequireBag(const Value& value) {
  if (value.field.kind == Kind::kBag) return {};
  return Fail(Code::kInvalidArgument, "expected a bag, such as GROUP makes, but {} is {}",
              value.field.name.empty() ? "this" : value.field.name, NameOf(value.field.kind));
}

// Whether `expr` can be computed from each row before the rows are grouped.
bool FitsBelow(const GroupBag& group, const ExprPtr& expr) {
  const std::vector<ColumnId> used = mrexec::ReferencedColumns(*expr);
  return expr->deterministic && (used.empty() || (used.front() >= group.first && used.back() < group.end));
}

bool AllFitBelow(const GroupBag& group, std::span<const ExprPtr> exprs) {
  return std::ranges::all_of(exprs, [&](const ExprPtr& expr) { return FitsBelow(group, expr); });
}

ExprPtr NoLimit() { return mrexec::MakeBigInt(std::numeric_limits<int64_t>::max()); }

Value Derived(const Value& bag, ExprPtr expr) { return {.field = bag.field, .expr = std::move(expr)}; }

}  // namespace

Result<ExprPtr> Bags::AddCall(const GroupBag& group, std::string_view function, ExprPtr argument, bool distinct) {
  std::vector<ExprPtr> args;
  if (group.condition) {
    TRY_ASSIGN(args.emplace_back(), Call("when", {group.condition, argument ? argument : mrexec::MakeBoolean(true)}));
  } else if (argument) {
    args.push_back(std::move(argument));
  }
  TRY_ASSIGN(const mrexec::AggregateCall call, mrexec::ResolveAggregate(function, std::move(args)));
  for (const logical::AggregateCall& known : group.aggregate->calls) {
    if (known.function == call.name && known.distinct == distinct && hiveql::AllEqual(known.args, call.args)) {
      return columns_.Reference(known.column);
    }
  }
  TRY_ASSIGN(ExprPtr result, hiveql::AddAggregate(*group.aggregate, columns_, function, call.args));
  group.aggregate->calls.back().distinct = distinct;
  return result;
}

Result<Value> Bags::Collect(GroupBag group, std::string name) {
  TRY_ASSIGN(const Value tuple, MakeTuple(group.row));
  Value bag{.field = {.kind = Kind::kBag, .name = std::move(name), .fields = tuple.field.fields}};
  TRY_ASSIGN(bag.expr, AddCall(group, group.distinct ? "collect_set" : "collect_list", tuple.expr, false));
  if (!group.order.keys.empty()) {
    // The calls of one aggregation all take a group's rows in the same order.
    TRY_ASSIGN(const ExprPtr keys, mrexec::MakeCall("struct", group.order.keys));
    TRY_ASSIGN(bag.expr,
               Call("pig.sort", {bag.expr, AddCall(group, "collect_list", keys, false),
                                 mrexec::MakeString(group.order.directions), group.limit ? group.limit : NoLimit()}));
  }
  bag.group = std::make_shared<const GroupBag>(std::move(group));
  return bag;
}

Result<ExprPtr> Bags::Each(const Value& bag, const OfTuple<ExprPtr>& body) {
  TRY(RequireBag(bag));
  const ColumnId element = columns_.Add("", bag.expr->type.element());
  TRY_ASSIGN(const ExprPtr made, Unpack(columns_.Reference(element), bag.field.fields).and_then(body));
  return ForEachElement(bag.expr, element, made);
}

Result<Value> Bags::Generate(const Value& bag, const OfTuple<Row>& make) {
  if (bag.group && !bag.group->distinct) {
    GroupBag group = *bag.group;
    TRY_ASSIGN(group.row, make(group.row));
    if (AllFitBelow(group, ExpressionsOf(group.row)) && (!group.row.all || group.order.keys.empty())) {
      return Collect(std::move(group), "");
    }
  }
  Value made{.field = {.kind = Kind::kBag}};
  TRY_ASSIGN(made.expr, Each(bag, [&](const Row& row) -> Result<ExprPtr> {
               TRY_ASSIGN(const Value tuple, make(row).and_then(MakeTuple));
               made.field.fields = tuple.field.fields;
               return tuple.expr;
             }));
  return made;
}

Result<Value> Bags::Filter(const Value& bag, const OfTuple<ExprPtr>& condition) {
  if (bag.group && !bag.group->limit) {
    GroupBag group = *bag.group;
    TRY_ASSIGN(const ExprPtr wanted, condition(group.row));
    if (FitsBelow(group, wanted)) {
      TRY_ASSIGN(group.condition, group.condition ? Call("and", {group.condition, wanted}) : wanted);
      return Collect(std::move(group), bag.field.name);
    }
  }
  TRY_ASSIGN(ExprPtr kept, Call("pig.keep", {bag.expr, Each(bag, condition)}));
  return Derived(bag, std::move(kept));
}

Result<Value> Bags::Distinct(const Value& bag) {
  TRY(RequireBag(bag));
  if (bag.group && bag.group->order.keys.empty()) {
    GroupBag group = *bag.group;
    group.distinct = true;
    return Collect(std::move(group), bag.field.name);
  }
  TRY_ASSIGN(ExprPtr distinct, Call("array_distinct", {bag.expr}));
  return Derived(bag, std::move(distinct));
}

Result<Value> Bags::Sort(const Value& bag, const OfTuple<BagOrder>& order) {
  if (bag.group && !bag.group->distinct && !bag.group->limit && !bag.group->row.all) {
    GroupBag group = *bag.group;
    TRY_ASSIGN(group.order, order(group.row));
    if (AllFitBelow(group, group.order.keys)) return Collect(std::move(group), bag.field.name);
  }
  std::string directions;
  TRY_ASSIGN(const ExprPtr keys, Each(bag, [&](const Row& row) -> Result<ExprPtr> {
               TRY_ASSIGN(BagOrder made, order(row));
               directions = made.directions;
               return mrexec::MakeCall("struct", std::move(made.keys));
             }));
  TRY_ASSIGN(const ExprPtr call, Call("pig.sort", {bag.expr, keys, mrexec::MakeString(directions), NoLimit()}));
  Value sorted = Derived(bag, call);
  if (!call->IsLiteral() && call->deterministic) sorted.sorting = call;
  return sorted;
}

Result<Value> Bags::Limit(const Value& bag, const ExprPtr& count) {
  TRY(RequireBag(bag));
  if (bag.group && !bag.group->order.keys.empty() && !bag.group->limit && count->IsLiteral()) {
    GroupBag group = *bag.group;
    group.limit = count;
    return Collect(std::move(group), bag.field.name);
  }
  const ExprPtr& sort = bag.sorting;
  TRY_ASSIGN(ExprPtr first, sort ? Call("pig.sort", {sort->args[0], sort->args[1], sort->args[2], count})
                                 : Call("pig.first", {bag.expr, count}));
  return Derived(bag, std::move(first));
}

Result<ExprPtr> Bags::Fold(const Value& bag, std::string_view function, const OfTuple<ExprPtr>& argument) {
  const bool counts = function == "count";
  if (bag.group && !bag.group->limit && (!bag.group->distinct || (counts && bag.field.fields.size() == 1))) {
    TRY_ASSIGN(ExprPtr value, argument(bag.group->row));
    return AddCall(*bag.group, function, std::move(value), bag.group->distinct);
  }
  Result<ExprPtr> folded = Call("pig.fold", {Each(bag, argument), mrexec::MakeString(function)});
  return counts && folded ? NullWhere(bag.expr, folded) : folded;
}

Result<ExprPtr> Bags::Size(const Value& bag) {
  TRY(RequireBag(bag));
  if (bag.group && !bag.group->distinct && !bag.group->limit) return AddCall(*bag.group, "count", nullptr, false);
  return NullWhere(bag.expr, Call("bigint", {Call("size", {bag.expr})}));
}

}  // namespace skep::pig

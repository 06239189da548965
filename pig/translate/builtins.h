#pragma once

#include <span>
#include <string_view>

#include "hiveql/binder/bind_context.h"
#include "pig/translate/value.h"

namespace skep::pig {

struct Invocation {
  std::string_view name;
  std::vector<Value> args;
  hiveql::BindContext& context;
};

struct Builtin {
  std::string_view name;
  // A letter for each: Chararray, Int, Long, Double, Time, Number, Bag, Map or Any. Those in lower case may be left
  // out, and a final `*` allows any number more. Each argument is converted to its letter's type.
  std::string_view parameters;
  // Either the executor's function of the same arguments and the type of its result, or else `bind`.
  std::string_view function;
  Kind result = Kind::kBytes;
  Result<Value> (*bind)(Invocation&) = nullptr;
};

constexpr Builtin Composed(std::string_view name, std::string_view parameters, Result<Value> (*bind)(Invocation&)) {
  return {.name = name, .parameters = parameters, .bind = bind};
}

std::span<const Builtin> BagFunctions();
std::span<const Builtin> ScalarFunctions();

}  // namespace skep::pig

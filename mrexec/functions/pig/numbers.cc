// Java's Math, which gives NaN and infinities where Hive gives NULL.

#include <cmath>

#include "mrexec/functions/cast.h"
#include "mrexec/functions/pig/pig_functions.h"

namespace skep::mrexec {
namespace {

template <typename F>
void AddMath(Registry& registry, std::string_view name, F function) {
  registry.Add({name, name, "As in Java."}, [function](Call& call) { return BindRowFunction(call, function); });
}

}  // namespace

void RegisterPigMaths(Registry& registry) {
  AddMath(registry, "pig.acos", [](double x) { return std::acos(x); });
  AddMath(registry, "pig.asin", [](double x) { return std::asin(x); });
  AddMath(registry, "pig.ceil", [](double x) { return std::ceil(x); });
  AddMath(registry, "pig.cosh", [](double x) { return std::cosh(x); });
  AddMath(registry, "pig.floor", [](double x) { return std::floor(x); });
  AddMath(registry, "pig.log", [](double x) { return std::log(x); });
  AddMath(registry, "pig.log10", [](double x) { return std::log10(x); });
  AddMath(registry, "pig.sinh", [](double x) { return std::sinh(x); });
  AddMath(registry, "pig.sqrt", [](double x) { return std::sqrt(x); });
  AddMath(registry, "pig.tanh", [](double x) { return std::tanh(x); });
  AddMath(registry, "pig.round",
          [](double x) { return JavaCast<int64_t>(x - std::floor(x) >= 0.5 ? std::ceil(x) : std::floor(x)); });
}

}  // namespace skep::mrexec

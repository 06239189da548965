// Finds the function that a call names, and fits the arguments to it.

#include <absl/strings/ascii.h>

#include "common/text.h"
#include "hiveql/binder/user_code.h"
#include "hiveql/parser/suggestion.h"
#include "mrexec/code/library_function.h"
#include "pig/translate/builtins.h"
#include "pig/translate/casts.h"
#include "pig/translate/expressions.h"

namespace skep::pig {
namespace {

Result<Value> FitArgument(const Value& value, char letter) {
  constexpr std::string_view kLetters = "CILDTBM";
  constexpr auto kKinds =
      std::to_array({Kind::kChars, Kind::kInt, Kind::kLong, Kind::kDouble, Kind::kDateTime, Kind::kBag, Kind::kMap});
  if (letter == 'A') return value;
  if (letter == 'N') return AsNumber(value);
  Field wanted{.kind = kKinds.at(kLetters.find(letter))};
  if (wanted.kind == value.field.kind) return value;
  if (wanted.kind == Kind::kMap) wanted.fields.emplace_back();
  // A plain field given to an aggregate is the commonest slip, and would otherwise be parsed as a bag.
  const bool untyped = value.field.kind == Kind::kBytes && wanted.kind != Kind::kBag;
  if (untyped || (wanted.IsNumber() && value.field.IsNumber())) return Cast(value, wanted);
  return Fail(Code::kInvalidArgument, "expected {}, not {}",
              wanted.kind == Kind::kBag ? "a bag, such as GROUP makes" : NameOf(wanted.kind), NameOf(value.field.kind));
}

Result<Value> CallBuiltin(const Builtin& builtin, std::vector<Value> args, hiveql::BindContext& context) {
  const bool repeats = builtin.parameters.ends_with('*');
  const std::string_view letters = builtin.parameters.substr(0, builtin.parameters.find('*'));
  const auto least = static_cast<size_t>(std::ranges::count_if(letters, absl::ascii_isupper));
  if (args.size() < least || (!repeats && args.size() > letters.size())) {
    const std::string most = repeats ? " or more" : Format(" to {}", letters.size());
    return Fail(Code::kInvalidArgument, "{} takes {}{} argument(s), not {}", builtin.name, least,
                repeats || least < letters.size() ? most : "", args.size());
  }
  for (size_t i = 0; i < args.size(); ++i) {
    const char letter = absl::ascii_toupper(letters[std::min(i, letters.size() - 1)]);
    TRY_ASSIGN(args[i], WithContext(FitArgument(args[i], letter), Format("argument {} of {}", i + 1, builtin.name)));
  }
  if (builtin.bind == nullptr) {
    return MakeValue(builtin.result, mrexec::MakeCall(builtin.function, ExpressionsOf({.fields = std::move(args)})));
  }
  Invocation call{.name = builtin.name, .args = std::move(args), .context = context};
  return builtin.bind(call);
}

// Null if no library has the function. `reason` then says why the last one did not.
Result<ExprPtr> CallRegistered(std::string_view name, const std::vector<ExprPtr>& args, const Definitions& definitions,
                               const hiveql::BindContext& context, std::string& reason) {
  for (const std::shared_ptr<Library>& library : definitions.libraries) {
    const std::string prefix = library->prefix.empty() ? "" : library->prefix + '.';
    if (!name.starts_with(prefix)) continue;
    if (!library->known.contains(name)) {
      pb::LibraryFunction function;
      function.set_name(name);
      function.set_library(library->path);
      function.set_symbol(name.substr(prefix.size()));
      function.set_timeout_ms(context.options.code_timeout_ms);
      Result<pb::FunctionSignature> signature = mrexec::ReadSignature(function);
      if (!signature) {
        reason = Format(" ({})", signature.error().message);
        continue;
      }
      *function.mutable_signature() = *std::move(signature);
      library->known.emplace(name, std::move(function));
    }
    return mrexec::MakeLibraryCall(library->known.find(name)->second, args);
  }
  return nullptr;
}

// Null if the catalog has none of that name.
Result<ExprPtr> CallStored(const ast::Function& function, std::string_view name, const std::vector<ExprPtr>& args,
                           hiveql::BindContext& context) {
  return hiveql::BindUserCall(context, {.position = function.position, .text = ToLower(name)}, args);
}

Result<Value> CallHiveFunction(const ast::Function& function, std::vector<ExprPtr> args, hiveql::BindContext& context) {
  if (function.args.empty()) return Fail(Code::kInvalidArgument, "first name it, as in DEFINE sin HiveUDF('sin')");
  TRY_ASSIGN(ExprPtr call, CallStored(function, function.args[0], args, context));
  TRY_ASSIGN(call, call ? call : mrexec::MakeCall(ToLower(function.args[0]), std::move(args), context.facts));
  return FromColumn(call, "");
}

}  // namespace

Result<Value> CallFunction(const ast::Function& function, Row args, const Definitions& definitions,
                           hiveql::BindContext& context) {
  const std::string& name = function.name;
  if (name == "TOTUPLE") return MakeTuple(args);
  if (args.all) return Fail(Code::kUnsupported, "{} cannot take * or an open range of a row that has no schema", name);
  if (name == "HiveUDF") return CallHiveFunction(function, ExpressionsOf(args), context);
  if (!function.args.empty()) return Fail(Code::kUnsupported, "arguments to {} in DEFINE are not supported", name);
  std::vector<std::string> names;
  for (const std::span<const Builtin> family : {BagFunctions(), ScalarFunctions()}) {
    for (const Builtin& builtin : family) {
      if (builtin.name == name) return CallBuiltin(builtin, std::move(args.fields), context);
      names.emplace_back(builtin.name);
    }
  }
  std::string reason;
  TRY_ASSIGN(ExprPtr call, CallRegistered(name, ExpressionsOf(args), definitions, context, reason));
  TRY_ASSIGN(call, call ? call : CallStored(function, name, ExpressionsOf(args), context));
  if (call) return FromColumn(call, "");
  const auto cased = std::ranges::find_if(names, [&](const std::string& own) { return EqualsIgnoreCase(own, name); });
  if (cased != names.end()) return Fail(Code::kNotFound, "unknown function {}; did you mean {}?", name, *cased);
  if (name.contains('.') && reason.empty()) {
    return Fail(Code::kUnsupported, "the function {} is not supported: Java does not run here", name);
  }
  return Fail(Code::kNotFound, "unknown or unsupported function {}{}{}", name, reason, hiveql::DidYouMean(name, names));
}

}  // namespace skep::pig

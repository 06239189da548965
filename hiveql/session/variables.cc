#include "hiveql/session/variables.h"

#include "hiveql/protocol/methods.h"

namespace skep::hiveql {
namespace {

constexpr std::string_view kHivevar = "hivevar:";
constexpr std::string_view kHiveconf = "hiveconf:";
constexpr std::string_view kSystem = "system:";
constexpr std::string_view kEnv = "env:";
constexpr int kMaxDepth = 40;

std::optional<std::string_view> Lookup(const Settings::Values& values, std::string_view name) {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  return found->second;
}

bool IsPrefixed(std::string_view name) { return name.starts_with(kHivevar) || name.starts_with(kSystem); }

std::string_view SettingName(std::string_view name) {
  return name.starts_with(kHiveconf) ? name.substr(kHiveconf.size()) : name;
}

}  // namespace

Result<void> Variables::Set(std::string_view name, std::string_view value) {
  if (name.starts_with(kEnv))
    return Fail(Code::kInvalidArgument, "{} cannot be set: the environment is read-only", name);
  if (name.empty() || name.ends_with(':')) return Fail(Code::kInvalidArgument, "a name is missing before '='");
  if (!IsPrefixed(name)) return settings_.Set(SettingName(name), value);
  prefixed_.insert_or_assign(std::string(name), value);
  return {};
}

std::optional<std::string_view> Variables::Find(std::string_view name) const {
  if (name.starts_with(kEnv)) return Lookup(environment_, name.substr(kEnv.size()));
  return IsPrefixed(name) ? Lookup(prefixed_, name) : settings_.Find(SettingName(name));
}

Settings::Values Variables::Export() const {
  Settings::Values all = prefixed_;
  for (const auto& [name, value] : settings_.values()) all[std::string(kHiveconf) + name] = value;
  return all;
}

std::vector<std::string> Variables::List() const {
  std::vector<std::string> lines;
  for (const Settings::Values* values : {&settings_.values(), &prefixed_}) {
    for (const auto& [name, value] : *values) lines.push_back(Format("{}={}", name, value));
  }
  return lines;
}

Result<bool> Variables::SubstituteOnce(std::string& text) const {
  std::string result;
  size_t copied = 0;
  for (size_t start = text.find("${"); start != std::string::npos; start = text.find("${", start + 2)) {
    // Stopping at the next $ makes ${a${b}} resolve from the inside out.
    const size_t end = text.find_first_of("}$ \n", start + 2);
    if (end == std::string::npos || text[end] != '}') continue;
    const std::string name = text.substr(start + 2, end - start - 2);
    const std::optional<std::string_view> value = Find(name.contains(':') ? name : std::string(kHivevar) + name);
    if (!value) continue;
    result.append(text, copied, start - copied).append(*value);
    copied = end + 1;
    if (result.size() > kMaxStatementBytes) {
      return Fail(Code::kLimitExceeded, "${{{}}} makes the statement longer than the limit of {} MiB", name,
                  kMaxStatementBytes >> 20);
    }
  }
  if (copied == 0) return false;
  text = std::move(result.append(text, copied));
  return true;
}

Result<std::string> Variables::Substitute(std::string_view text) const {
  std::string result(text);
  if (!settings_.Bool("hive.variable.substitute")) return result;
  for (int depth = 0; depth <= kMaxDepth; ++depth) {
    TRY_ASSIGN(const bool changed, SubstituteOnce(result));
    if (!changed) return result;
  }
  return Fail(Code::kLimitExceeded, "variables are nested more than {} deep; does one refer to itself?", kMaxDepth);
}

}  // namespace skep::hiveql

#include "shell/sqoop/arguments.h"

#include <array>
#include <charconv>

#include "common/files.h"
#include "common/options.h"
#include "common/text.h"

namespace skep::sqoop {
namespace {

// Some of them only steer Java. Those are never asked for, and so are reported as having no effect.
constexpr std::string_view kWithValue =
    "connect username password password-file table columns where split-by boundary-query target-dir warehouse-dir "
    "fields-terminated-by lines-terminated-by escaped-by enclosed-by optionally-enclosed-by null-string "
    "null-non-string input-fields-terminated-by input-lines-terminated-by input-escaped-by input-enclosed-by "
    "input-optionally-enclosed-by input-null-string input-null-non-string compression-codec hive-table hive-database "
    "hive-delims-replacement hive-partition-key hive-partition-value map-column-hive hcatalog-table hcatalog-database "
    "hcatalog-storage-stanza hcatalog-partition-keys hcatalog-partition-values incremental check-column last-value "
    "exclude-tables export-dir update-key update-mode staging-table schema driver connection-manager outdir bindir "
    "class-name package-name jar-file fetch-size hive-home hadoop-home hadoop-mapred-home hcatalog-home "
    "map-column-java mapreduce-job-name inline-lob-limit direct-split-size split-limit temporary-rootdir m e";
constexpr std::string_view kFlags =
    "append delete-target-dir as-textfile as-parquetfile mysql-delimiters autoreset-to-one-mapper hive-import "
    "hive-overwrite create-hive-table hive-drop-import-delims create-hcatalog-table clear-staging-table direct batch "
    "verbose relaxed-isolation skip-dist-cache validate";
constexpr std::string_view kRefused =
    "as-avrodatafile as-sequencefile merge-key call password-alias connection-param-file external-table-dir "
    "drop-and-create-hcatalog-table hbase-table accumulo-table";

std::string_view Unquoted(std::string_view line) {
  const bool quoted = line.size() > 1 && (line.front() == '"' || line.front() == '\'') && line.back() == line.front();
  return quoted ? line.substr(1, line.size() - 2) : line;
}

// One word a line. A line that ends with a backslash goes on in the next.
void AddLines(std::string_view text, std::vector<std::string>& words) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::string word;
  for (const std::string_view padded : Split(text, '\n')) {
    const std::string_view line = Trim(padded);
    if (word.empty() && (line.empty() || line.starts_with('#'))) continue;
    word += line;
    if (line.ends_with('\\')) {
      word.pop_back();
    } else {
      words.emplace_back(Unquoted(std::exchange(word, {})));
    }
  }
  if (!word.empty()) words.push_back(word);
}

}  // namespace

Result<std::vector<std::string>> ExpandOptionsFiles(std::span<const std::string> words) {
  std::vector<std::string> expanded;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--options-file") {
      expanded.push_back(words[i]);
      continue;
    }
    if (++i == words.size()) return Fail(Code::kInvalidArgument, "--options-file needs a value");
    TRY_ASSIGN(const std::string text, ReadFile(words[i]));
    AddLines(text, expanded);
  }
  return expanded;
}

Result<Arguments> Arguments::Parse(std::span<const std::string> words) {
  const std::vector<std::string_view> refused = Split(kRefused, ' ');
  for (const std::string_view word : words) {
    if (word.starts_with("--") && std::ranges::contains(refused, word.substr(2, word.find('=') - 2))) {
      return Fail(Code::kUnsupported, "{} is not supported", word.substr(0, word.find('=')));
    }
  }
  std::vector<std::string> names;
  for (const std::string_view name : Split(kWithValue, ' ')) names.emplace_back(name);
  const size_t with_value = names.size();
  for (const std::string_view name : Split(kFlags, ' ')) names.emplace_back(name);
  std::vector<OptionSpec> specs = {{"num-mappers", true, 'm'}, {"query", true, 'e'}, {"compress", false, 'z'},
                                   {"P", false, 'P'},          {"D", true, 'D'},     {"help", false, 'h'}};
  for (size_t i = 0; i < names.size(); ++i) specs.push_back({names[i].c_str(), i < with_value});

  // What follows `--` is for the connector, as in `-- --schema sales`.
  std::vector<std::string> extra;
  TRY_ASSIGN(std::vector<Option> options, ParseOptions(words, specs, &extra));
  TRY_ASSIGN(const std::vector<Option> extra_options, ParseOptions(extra, {{"schema"}}));
  options.append_range(extra_options);
  Arguments arguments;
  for (const auto& [name, value] : options) {
    arguments.values_[name == "m" ? "num-mappers" : (name == "e" ? "query" : name)] = value;
  }
  return arguments;
}

std::optional<std::string> Arguments::Find(const std::string& name) const {
  asked_.insert(name);
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Arguments::FindAny(std::initializer_list<std::string> names) const {
  for (const std::string& name : names) {
    if (Has(name)) return Find(name);
  }
  return std::nullopt;
}

Result<std::string> Arguments::Require(const std::string& name) const {
  if (std::optional<std::string> value = Find(name)) return *std::move(value);
  return Fail(Code::kInvalidArgument, "--{} is required; try `skep sqoop help`", name);
}

std::vector<std::string> Arguments::List(const std::string& name) const {
  const std::string text = Find(name).value_or("");
  std::vector<std::string> items;
  int depth = 0;
  for (size_t start = 0, at = 0; at <= text.size(); ++at) {
    depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    if (at < text.size() && (text[at] != ',' || depth > 0)) continue;
    const std::string_view item = Trim(std::string_view(text).substr(start, at - start));
    if (!item.empty()) items.emplace_back(item);
    start = at + 1;
  }
  return items;
}

Result<void> Arguments::RefuseBoth(const std::string& one, const std::string& other) const {
  if (!values_.contains(one) || !values_.contains(other)) return {};
  return Fail(Code::kInvalidArgument, "give only one of --{} and --{}", one, other);
}

std::vector<std::string> Arguments::Unused() const {
  std::vector<std::string> unused;
  for (const auto& [name, value] : values_) {
    if (!asked_.contains(name)) unused.push_back((name.size() == 1 ? "-" : "--") + name);
  }
  return unused;
}

std::string Unescape(std::string_view text) {
  constexpr std::string_view kLetters = "tnrb\\'\"";
  constexpr std::string_view kMeanings = "\t\n\r\b\\'\"";
  std::string plain;
  while (!text.empty()) {
    const char next = text.size() > 1 && text.front() == '\\' ? text[1] : ' ';
    const bool is_hex = text.starts_with("\\0x") || text.starts_with("\\u00");
    const std::string_view digits = text.substr(std::min<size_t>(is_hex ? 3 : 1, text.size()), is_hex ? 3 : 4);
    uint8_t byte = 0;
    const auto number = std::from_chars(digits.begin(), digits.end(), byte, is_hex ? 16 : 8);
    if (kLetters.contains(next)) {
      plain += kMeanings[kLetters.find(next)];
      text.remove_prefix(2);
    } else if (text.front() == '\\' && number.ec == std::errc()) {
      plain += static_cast<char>(byte);
      text = {number.ptr, text.end()};
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace skep::sqoop

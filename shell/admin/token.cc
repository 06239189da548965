#include "shell/admin/token.h"

#include <absl/time/time.h>
#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "client/file_system.h"
#include "common/files.h"
#include "common/options.h"
#include "common/text.h"
#include "common/token_methods.h"

namespace skep {
namespace {

constexpr std::string_view kTokenUsage =
    R"(Usage: skep token issue USER --out FILE [--groups A,B] [--lifetime TIME] [--superuser] [--note TEXT]
       skep token list
       skep token revoke ID
       skep token revoke --user USER

A token proves who a user is, from any machine. Commands read it from $SKEP_TOKEN_FILE, or else $SKEP_HOME/token.
The superuser issues tokens. Others list and revoke their own.

  --out FILE        a new file of mode 600, which gets the only copy; - for standard output
  --groups A,B      default: the groups of USER on this machine
  --lifetime TIME   such as 30m, 12h or 365d; default 90d
  --superuser       with every permission, and the right to act as others
  --note TEXT       shown by list
  --user USER       revokes all of that user's tokens

Example:
  skep token issue ada --groups analysts --out ada.token
)";

using Words = std::span<const std::string>;

Result<int64_t> ParseLifetime(std::string_view text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr std::array<int64_t, 4> kSeconds = {1, 60, 3600, 86400};
  const size_t unit = text.empty() ? std::string_view::npos : kUnits.find(text.back());
  const int64_t count = ParseInt(text.substr(0, text.size() - 1)).value_or(0);
  if (unit == std::string_view::npos || count < 1 || count > INT32_MAX) {
    return Fail(Code::kInvalidArgument, "--lifetime must be like 30m, 12h or 365d, not {:?}", text);
  }
  return count * kSeconds[unit];
}

std::string UtcMinute(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%dT%H:%MZ", absl::FromUnixSeconds(unix_seconds), absl::UTCTimeZone());
}

struct TokenOrder {
  pb::IssueTokenRequest request;
  std::string file;
};

Result<TokenOrder> ParseOrder(Words words) {
  if (words.empty() || words[0].starts_with('-')) return Fail(Code::kInvalidArgument, "expected a user after issue");
  TRY_ASSIGN(const std::vector<Option> options,
             ParseOptions(words.subspan(1), {{"out"}, {"groups"}, {"lifetime"}, {"note"}, {"superuser", false}}));
  Identity identity{.user = words[0], .groups = Identity::OfName(words[0]).groups};
  std::string lifetime = "90d";
  TokenOrder order;
  for (const auto& [name, value] : options) {
    if (name == "out") order.file = value;
    if (name == "lifetime") lifetime = value;
    if (name == "note") order.request.set_note(value);
    if (name == "superuser") identity.superuser = true;
    if (name != "groups") continue;
    identity.groups.clear();
    for (const std::string_view group : Split(value, ',')) {
      if (!Trim(group).empty()) identity.groups.emplace_back(Trim(group));
    }
  }
  if (order.file.empty()) return Fail(Code::kInvalidArgument, "expected --out FILE, for the token");
  TRY_ASSIGN(const int64_t seconds, ParseLifetime(lifetime));
  order.request.set_lifetime_seconds(seconds);
  *order.request.mutable_identity() = identity.ToClaims();
  return order;
}

Result<void> Issue(FileSystem& fs, const TokenOrder& order, int file, int errors) {
  TRY_ASSIGN(const pb::IssueTokenReply token, fs.Call(nn::kIssueToken, order.request));
  TRY(WithContext(WriteAll(file, token.text() + '\n'), order.file));
  const pb::IdentityClaims& identity = token.info().identity();
  return WriteAll(errors, Format("Issued token {:016x} to {}, until {}\n", identity.token_id(), identity.user(),
                                 UtcMinute(identity.token_ends())));
}

Result<void> RunIssue(Words words, const CommandEnvironment& environment) {
  TRY_ASSIGN(const TokenOrder order, ParseOrder(words));
  TRY_ASSIGN(const std::shared_ptr<FileSystem> fs, environment.connect(""));
  if (order.file == "-") return Issue(*fs, order, environment.output, environment.errors);
  TRY_ASSIGN(const Fd file, OpenFile(order.file, O_WRONLY | O_CREAT | O_EXCL, 0600));
  const Result<void> issued = Issue(*fs, order, file.get(), environment.errors);
  if (!issued) ::unlink(order.file.c_str());
  return issued;
}

Result<void> PrintTokens(pb::TokenList list, int output) {
  constexpr const char* kRow = "{:<16}  {:<12}  {:<7}  {:<17}  {:<17}  {:<16}  {}";
  std::ranges::stable_sort(*list.mutable_tokens(), {}, &pb::TokenInfo::issued_unix_seconds);
  std::string table = Format(kRow, "ID", "USER", "STATE", "ISSUED", "EXPIRES", "GROUPS", "NOTE") + '\n';
  for (const pb::TokenInfo& token : list.tokens()) {
    const Identity identity = Identity::FromClaims(token.identity());
    const char* const unless_revoked = identity.token_ends < std::time(nullptr) ? "expired" : "valid";
    table += Trim(Format(kRow, Format("{:016x}", identity.token_id), identity.user + (identity.superuser ? "*" : ""),
                         token.revoked() ? "revoked" : unless_revoked, UtcMinute(token.issued_unix_seconds()),
                         UtcMinute(identity.token_ends), identity.groups.empty() ? "-" : Join(identity.groups, ","),
                         token.note().empty() ? "" : Format("{:?}", token.note())));
    table += '\n';
  }
  return WriteAll(output, table);
}

Result<pb::RevokeTokensRequest> ParseRevocation(Words words) {
  pb::RevokeTokensRequest request;
  if (words.size() == 1 && !words[0].starts_with('-')) {
    uint64_t id = 0;
    const char* const end = words[0].data() + words[0].size();
    if (const auto parsed = std::from_chars(words[0].data(), end, id, 16); parsed.ptr == end && id != 0) {
      request.set_id(id);
      return request;
    }
    return Fail(Code::kInvalidArgument, "expected an id as `skep token list` shows it, or --user USER");
  }
  TRY_ASSIGN(const std::vector<Option> options, ParseOptions(words, {{"user"}}));
  if (options.size() != 1) return Fail(Code::kInvalidArgument, "expected one id, or --user USER");
  request.set_user(options[0].value);
  return request;
}

}  // namespace

Result<void> RunTokenCommand(Words arguments, const CommandEnvironment& environment) {
  if (std::ranges::contains(arguments, "--help")) return WriteAll(environment.output, kTokenUsage);
  const std::string verb = arguments.empty() ? "" : arguments.front();
  if (verb == "issue") return RunIssue(arguments.subspan(1), environment);
  std::optional<pb::RevokeTokensRequest> revocation;
  if (verb == "revoke") {
    TRY_ASSIGN(revocation, ParseRevocation(arguments.subspan(1)));
  } else if (verb != "list" || arguments.size() > 1) {
    return Fail(Code::kInvalidArgument, "expected issue, list or revoke\n{}", Trim(kTokenUsage));
  }
  TRY_ASSIGN(const std::shared_ptr<FileSystem> fs, environment.connect(""));
  TRY_ASSIGN(pb::TokenList tokens,
             revocation ? fs->Call(nn::kRevokeTokens, *revocation) : fs->Call(nn::kListTokens, pb::Empty()));
  return PrintTokens(std::move(tokens), environment.output);
}

}  // namespace skep

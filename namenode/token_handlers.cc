#include <absl/strings/escaping.h>

#include "common/log.h"
#include "common/path.h"
#include "common/random.h"
#include "common/revocations.h"
#include "common/token_methods.h"
#include "namenode/handlers.h"
#include "namenode/store/keys.h"
#include "namenode/tree/permissions.h"

namespace skep::namenode {
namespace {

constexpr size_t kMaxTokens = 100'000;
constexpr size_t kMaxTokenRequestBytes = 2048;
constexpr int64_t kMaxTokenSeconds = int64_t{3650} * 24 * 3600;
// A revoked token is remembered beyond its end, for servers whose clocks are behind.
constexpr int64_t kTokenAfterlifeSeconds = int64_t{24} * 3600;

std::string TokenKey(const pb::TokenInfo& token) {
  return keys::Make(keys::Tag::kToken, {token.identity().token_id()});
}

Result<std::vector<pb::TokenInfo>> TokensOf(const View& view, const Identity& caller) {
  std::vector<pb::TokenInfo> tokens;
  TRY(view.ForEach(keys::Make(keys::Tag::kToken), [&](const KeyValue& item) -> Result<bool> {
    pb::TokenInfo token;
    TRY(ParseValue(item.value, token));
    if (caller.superuser || token.identity().user() == caller.user) tokens.push_back(std::move(token));
    return true;
  }));
  return tokens;
}

// Servers ask for the revoked ids every second, so those are also kept together.
Result<void> GatherRevoked(Txn& txn) {
  TRY_ASSIGN(const std::vector<pb::TokenInfo> tokens, TokensOf(txn, {.superuser = true}));
  pb::RevokedTokens revoked;
  revoked.set_version(RandomUint64());
  for (const pb::TokenInfo& token : tokens) {
    if (token.revoked()) revoked.add_ids(token.identity().token_id());
  }
  txn.Save(keys::Make(keys::Tag::kRevoked), revoked);
  return {};
}

Result<void> StoreToken(Txn& txn, const pb::TokenInfo& token) {
  TRY_ASSIGN(const std::vector<pb::TokenInfo> tokens, TokensOf(txn, {.superuser = true}));
  size_t kept = 0;
  for (const pb::TokenInfo& old : tokens) {
    if (old.identity().token_ends() + kTokenAfterlifeSeconds < token.issued_unix_seconds()) {
      txn.Erase(TokenKey(old));
    } else {
      ++kept;
    }
  }
  if (kept >= kMaxTokens) return Fail(Code::kLimitExceeded, "the cluster has {} tokens, which is its limit", kept);
  txn.Save(TokenKey(token), token);
  return {};
}

Result<pb::IssueTokenReply> IssueToken(const State& state, const Identity& caller,
                                       const pb::IssueTokenRequest& request) {
  TRY(RequireSuperuser(caller));
  const pb::IdentityClaims& asked = request.identity();
  TRY(WithContext(Path::CheckName(asked.user()), "the user's name"));
  if (request.ByteSizeLong() > kMaxTokenRequestBytes) {
    return Fail(Code::kLimitExceeded, "a token's user, groups and note may take {} bytes", kMaxTokenRequestBytes);
  }
  if (request.lifetime_seconds() < 1 || request.lifetime_seconds() > kMaxTokenSeconds) {
    return Fail(Code::kInvalidArgument, "a token lasts from a second to 3650 days");
  }
  const int64_t now = std::time(nullptr);
  const Identity identity{.user = asked.user(),
                          .groups = {asked.groups().begin(), asked.groups().end()},
                          .superuser = asked.superuser(),
                          .token_id = RandomUint64() | 1,
                          .token_ends = now + request.lifetime_seconds()};
  pb::IssueTokenReply reply;
  pb::TokenInfo& token = *reply.mutable_info();
  *token.mutable_identity() = identity.ToClaims();
  token.set_issued_unix_seconds(now);
  token.set_note(request.note());
  TRY(state.committer.Run([&](Txn& txn) { return StoreToken(txn, token); }));
  LogInfo("{} issued token {:016x} to {:?}", caller.user, identity.token_id, identity.user);
  reply.set_text(state.secret.IssueUserToken(identity));
  return reply;
}

Result<pb::IssueTokenReply> IssueBriefToken(const State& state, const Identity& caller) {
  if (caller.token_id == 0) return Fail(Code::kPermissionDenied, "only the holder of a token can get a brief one");
  pb::IssueTokenReply reply;
  reply.set_text(absl::WebSafeBase64Escape(state.secret.Issue(caller).token));
  return reply;
}

Result<pb::TokenList> RevokeTokens(const State& state, const Identity& caller, const pb::RevokeTokensRequest& request) {
  pb::TokenList matched;
  TRY(state.committer.Run([&](Txn& txn) -> Result<void> {
    TRY_ASSIGN(std::vector<pb::TokenInfo> tokens, TokensOf(txn, caller));
    for (pb::TokenInfo& token : tokens) {
      if (token.identity().token_id() != request.id() && token.identity().user() != request.user()) continue;
      token.set_revoked(true);
      txn.Save(TokenKey(token), token);
      *matched.add_tokens() = std::move(token);
    }
    if (matched.tokens().empty()) return Fail(Code::kNotFound, "there is no such token");
    return GatherRevoked(txn);
  }));
  for (const pb::TokenInfo& token : matched.tokens()) {
    state.secret.revocations().Add(std::array{token.identity().token_id()});
    LogInfo("{} revoked token {:016x}", caller.user, token.identity().token_id());
  }
  return matched;
}

Result<pb::RevokedTokens> GetRevoked(const View& view, const Identity& caller, uint64_t known_version) {
  TRY(RequireSuperuser(caller));
  pb::RevokedTokens revoked;
  TRY(view.Load(keys::Make(keys::Tag::kRevoked), revoked));
  if (revoked.version() == known_version) revoked.clear_ids();
  return revoked;
}

}  // namespace

Result<void> LoadRevocations(const State& state) {
  pb::RevokedTokens revoked;
  TRY(state.store.Latest()->Load(keys::Make(keys::Tag::kRevoked), revoked));
  state.secret.revocations().Add(revoked.ids());
  state.secret.revocations().MarkCurrent();
  return {};
}

void HandleTokens(rpc::Server& server, const State& state) {
  server.Handle(nn::kIssueBriefToken, [&state](const rpc::CallContext& call, const pb::Empty&) {
    return IssueBriefToken(state, call.identity());
  });
  server.Handle(nn::kIssueToken, [&state](const rpc::CallContext& call, const pb::IssueTokenRequest& request) {
    return IssueToken(state, call.identity(), request);
  });
  server.Handle(nn::kRevokeTokens, [&state](const rpc::CallContext& call, const pb::RevokeTokensRequest& request) {
    return RevokeTokens(state, call.identity(), request);
  });
  server.Handle(nn::kListTokens, [&state](const rpc::CallContext& call, const pb::Empty&) -> Result<pb::TokenList> {
    TRY_ASSIGN(const std::vector<pb::TokenInfo> tokens, TokensOf(*state.store.Latest(), call.identity()));
    pb::TokenList list;
    list.mutable_tokens()->Add(tokens.begin(), tokens.end());
    return list;
  });
  server.Handle(nn::kGetRevokedTokens, [&state](const rpc::CallContext& call, const pb::RevokedTokens& known) {
    return GetRevoked(*state.store.Latest(), call.identity(), known.version());
  });
}

}  // namespace skep::namenode

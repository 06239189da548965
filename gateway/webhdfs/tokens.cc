// Delegation tokens are users' tokens, as `skep token` lists and revokes them.
#include "common/token_methods.h"
#include "gateway/webhdfs/operation.h"

namespace skep::gateway::webhdfs {
namespace {

constexpr std::chrono::seconds kDelegationLife = std::chrono::days(7);
constexpr int kMaxTokensOfUser = 1000;

Result<Response> GetDelegationToken(const Call& call) {
  // Otherwise a token's holder could outlast its end and its revocation.
  if (!call.request.token.empty()) return Fail(Code::kPermissionDenied, "a token cannot be used to get another");
  const Identity& user = call.files->identity();
  TRY_ASSIGN(const pb::TokenList own, call.files->Call(nn::kListTokens, pb::Empty()));
  if (!user.superuser && own.tokens_size() >= kMaxTokensOfUser) {
    return Fail(Code::kLimitExceeded, "{} has {} tokens, which is the limit", user.user, own.tokens_size());
  }
  pb::IssueTokenRequest request;
  *request.mutable_identity() = user.ToClaims();
  request.set_lifetime_seconds(kDelegationLife.count());
  request.set_note("WebHDFS");
  TRY_ASSIGN(const std::shared_ptr<FileSystem> issuer, call.gate.FilesOf(Identity::Service()));
  TRY_ASSIGN(const pb::IssueTokenReply issued, issuer->Call(nn::kIssueToken, request));
  return JsonResponse({{"Token", {{"urlString", issued.text()}}}});
}

Result<Identity> NamedToken(const Call& call) {
  TRY_ASSIGN(const std::string token, call.request.Text("token"));
  if (!LooksLikeUserToken(token)) return Fail(Code::kInvalidArgument, "this is not one of the cluster's tokens");
  return call.gate.secret().Authenticate(token);
}

// A token has its whole life from the start.
Result<Response> RenewDelegationToken(const Call& call) {
  TRY_ASSIGN(const Identity token, NamedToken(call));
  return JsonResponse({{"long", token.token_ends * 1000}});
}

Result<Response> CancelDelegationToken(const Call& call) {
  TRY_ASSIGN(const Identity token, NamedToken(call));
  pb::RevokeTokensRequest request;
  request.set_id(token.token_id);
  TRY(call.files->Call(nn::kRevokeTokens, request));
  return NoContent();
}

}  // namespace

Operations TokenOperations() {
  return {{"GET", "GETDELEGATIONTOKEN", GetDelegationToken},
          {"PUT", "RENEWDELEGATIONTOKEN", RenewDelegationToken},
          {"PUT", "CANCELDELEGATIONTOKEN", CancelDelegationToken}};
}

}  // namespace skep::gateway::webhdfs

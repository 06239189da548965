#pragma once

#include "common/proto/blocks.pb.h"
#include "common/proto/tokens.pb.h"
#include "common/rpc/method.h"

// The namenode's calls for users' tokens.
namespace skep::nn {

inline constexpr rpc::Method<pb::IssueTokenRequest, pb::IssueTokenReply> kIssueToken{"IssueToken"};
// For a caller who holds a token: a connection token that falls with it, in URL-safe Base64.
inline constexpr rpc::Method<pb::Empty, pb::IssueTokenReply> kIssueBriefToken{"IssueBriefToken"};
inline constexpr rpc::Method<pb::Empty, pb::TokenList> kListTokens{"ListTokens"};
inline constexpr rpc::Method<pb::RevokeTokensRequest, pb::TokenList> kRevokeTokens{"RevokeTokens"};
inline constexpr rpc::Method<pb::RevokedTokens, pb::RevokedTokens> kGetRevokedTokens{"GetRevokedTokens"};

}  // namespace skep::nn

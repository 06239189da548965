#pragma once

#include "common/result.h"
#include "common/rpc/method.h"
#include "hiveql/protocol/session.pb.h"

namespace skep::hiveql {

// Tokens and trees take about a hundred times the text's size.
inline constexpr size_t kMaxStatementBytes = 16 << 20;

// A connection has one session, which ends with it, and runs one statement at a time.
// How a worker that is stopping refuses a statement, which it has not begun, of a session that can move.
inline constexpr Code kMoveSession = Code::kLeaseExpired;

inline constexpr rpc::Method<pb::OpenSessionRequest, pb::OpenSessionReply> kOpenSession{"OpenSession"};
inline constexpr rpc::Method<pb::StatementRequest, pb::StatementStep> kRunStatement{"RunStatement"};
inline constexpr rpc::Method<pb::ContinueRequest, pb::StatementStep> kContinueStatement{"ContinueStatement"};
inline constexpr rpc::Method<pb::WatchRequest, pb::StatementProgress> kWatchStatement{"WatchStatement"};
inline constexpr rpc::Method<pb::CompletionRequest, pb::Completions> kCompleteWord{"CompleteWord"};

// These two carry an outcome in a message that has a `failure` field.
template <typename Message>
void SetOutcome(Message& message, const Result<void>& outcome) {
  if (outcome) return;
  message.mutable_failure()->set_code(std::to_underlying(outcome.error().code));
  message.mutable_failure()->set_message(outcome.error().message);
}

template <typename Message>
Result<void> OutcomeOf(const Message& message) {
  if (!message.has_failure()) return {};
  return std::unexpected(Error{static_cast<Code>(message.failure().code()), message.failure().message()});
}

}  // namespace skep::hiveql

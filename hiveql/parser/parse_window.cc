// OVER, and the WINDOW clause.

#include <cstdint>
#include <optional>

#include "hiveql/parser/grammar.h"

namespace skep::hiveql {
namespace {

// Absent for UNBOUNDED, which must be followed by `unbounded_side`.
Result<std::optional<int64_t>> ParseBound(TokenCursor& in, std::string_view unbounded_side) {
  if (in.Accept("current row")) return 0;
  if (in.Accept("unbounded")) {
    TRY(in.Expect(unbounded_side));
    return std::nullopt;
  }
  TRY_ASSIGN(const int64_t distance, in.ExpectInteger("UNBOUNDED, CURRENT ROW or a distance", 0, INT64_MAX));
  if (in.Accept("preceding")) return -distance;
  if (in.Accept("following")) return distance;
  return in.Expected("PRECEDING or FOLLOWING");
}

Result<ast::Frame> ParseFrame(TokenCursor& in) {
  const Position position = in.position();
  ast::Frame frame{.by_value = in.Next().text == "range", .start = std::nullopt, .end = 0};
  const bool between = in.Accept("between");
  TRY_ASSIGN(frame.start, ParseBound(in, "preceding"));
  if (between) {
    TRY(in.Expect("and"));
    TRY_ASSIGN(frame.end, ParseBound(in, "following"));
  }
  if (frame.start && frame.end && *frame.start > *frame.end) {
    return FailAt(position, Code::kInvalidArgument, "the frame ends before it starts");
  }
  return frame;
}

}  // namespace

Result<void> ParsePartitioning(TokenCursor& in, ast::Window& window) {
  const bool clustered = in.Accept("cluster by");
  if (clustered || in.Accept("partition by") || in.Accept("distribute by")) {
    TRY_ASSIGN(window.partition_by, ParseKeys(in));
  }
  if (!clustered && (in.Accept("order") || in.Accept("sort"))) {
    TRY_ASSIGN(window.order_by, ParseOrderKeys(in));
  }
  return {};
}

Result<ast::Window> ParseWindow(TokenCursor& in) {
  ast::Window window;
  const bool parenthesized = in.Accept("(");
  if (!parenthesized || (in.SeesName() && !in.Sees("by", 1))) {
    TRY_ASSIGN(window.base, in.ExpectName("a window"));
  }
  if (!parenthesized) return window;
  TRY(ParsePartitioning(in, window));
  if (in.Sees("rows") || in.Sees("range")) {
    TRY_ASSIGN(window.frame, ParseFrame(in));
  }
  TRY(in.Expect(")"));
  return window;
}

Result<ast::NamedWindow> ParseNamedWindow(TokenCursor& in) {
  ast::NamedWindow named;
  TRY_ASSIGN(named.name, in.ExpectName("a name for the window"));
  TRY(in.Expect("as"));
  TRY_ASSIGN(named.window, ParseWindow(in));
  return named;
}

}  // namespace skep::hiveql

#pragma once

#include "common/result.h"

namespace skep {

// What a read through a pin gets once its snapshot is gone. Starting again with a new pin will do.
inline Error LostPin() {
  return {Code::kConflict, "the snapshot is gone: its lease lapsed, or the namenode restarted or failed over"};
}

// Calls `attempt` again, a few times at most, while it fails for a lost pin.
template <typename Attempt>
auto RepeatOnLostPin(const Attempt& attempt) {
  constexpr int kMostAttempts = 5;
  for (int attempts = 1;; ++attempts) {
    auto outcome = attempt();
    const bool lost = HasCode(outcome, Code::kConflict) && outcome.error().message.ends_with(LostPin().message);
    if (!lost || attempts == kMostAttempts) return outcome;
  }
}

}  // namespace skep

#pragma once

#include <string_view>

#include "tests/harness/command.h"

namespace skep::test {

// Runs each command of a page that follows a `$`, with its continuations after `>`, and expects the lines that the page
// shows below it. `skep` is put on PATH.
void ExpectPageHolds(std::string_view page, CommandOptions options);

}  // namespace skep::test

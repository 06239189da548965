#pragma once

#include <memory>

#include "hiveql/session/language.h"

namespace skep::pig {

// Runs Pig Latin, and keeps aliases and definitions between requests. The stores of one request wait for its end, so
// that they can share their work. A request's first argument is the URL at which relative paths start; a second,
// `check`, makes it only check its statements.
std::unique_ptr<hiveql::Language> MakeInterpreter();

}  // namespace skep::pig

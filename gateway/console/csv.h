#pragma once

#include "client/store.h"
#include "gateway/console/kept_result.h"

namespace skep::gateway::console {

// RFC 4180 in UTF-8, with a byte order mark and a line of names. NULL is an empty field and text is in quotes. Text
// that a spreadsheet would take for a formula gets an apostrophe before it.
Result<void> WriteCsv(const KeptResult& result, Sink& sink);

}  // namespace skep::gateway::console

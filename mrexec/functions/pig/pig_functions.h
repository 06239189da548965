// What Pig Latin needs beyond Hive's functions. A tuple is a STRUCT, or an ARRAY of strings if its width is unknown.
// A bag is an ARRAY of tuples. Each name starts with `pig.`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mrexec/functions/registry.h"

namespace skep::mrexec {

void RegisterPigPrinting(Registry& registry);
void RegisterPigParsing(Registry& registry);
void RegisterPigBags(Registry& registry);
void RegisterPigStrings(Registry& registry);
void RegisterPigMaths(Registry& registry);
void RegisterPigTimes(Registry& registry);

// The forms of ISO 8601 that Pig reads: a year, month or day, then perhaps a time and an offset.
std::optional<Timestamp> ParseIsoTime(std::string_view text);
// As 2024-01-31T12:00:00.000Z.
void AppendIsoTime(std::string& out, Timestamp time);

}  // namespace skep::mrexec

#pragma once

#include <memory>

#include "hiveql/session/language.h"

namespace skep::mapreduce {

// Runs requests whose text is a serialised pb::StreamingJob.
std::unique_ptr<hiveql::Language> MakeStreamingLanguage();

}  // namespace skep::mapreduce

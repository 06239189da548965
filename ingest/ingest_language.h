#pragma once

#include <memory>

#include "hiveql/session/language.h"

namespace skep::ingest {

// Runs requests whose text is a serialised pb::IngestRequest.
std::unique_ptr<hiveql::Language> MakeIngestLanguage();

}  // namespace skep::ingest

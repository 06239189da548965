#pragma once

#include "mrexec/operators/operator.h"

namespace skep::mrexec {

Result<Step> PrepareRecordKeys(const pb::RecordKeysOperator& message, const StepInput& input);

}  // namespace skep::mrexec

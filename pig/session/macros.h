#pragma once

#include <string>

#include "common/result.h"
#include "pig/parser/ast.h"

namespace skep::pig {

// The macro's body with the call's arguments and results in place of its parameters.
Result<std::string> ExpandMacro(const ast::DefineMacro& macro, const ast::CallMacro& call);

}  // namespace skep::pig

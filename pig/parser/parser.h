#pragma once

#include <string_view>
#include <vector>

#include "common/result.h"
#include "pig/parser/ast.h"

namespace skep::pig {

// Statements whose parameters have been substituted. `start` is the place of `text` in its script.
Result<std::vector<ast::Statement>> Parse(std::string_view text, Position start);

}  // namespace skep::pig

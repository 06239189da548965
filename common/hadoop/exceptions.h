// Hadoop's clients tell errors apart by the name of a Java class.
#pragma once

#include <string_view>

#include "common/result.h"

namespace skep::hadoop {

// With its package.
std::string_view JavaClassOf(const Error& error);
// kIoError for a class that has no code of its own.
Code CodeOfJavaClass(std::string_view name);

}  // namespace skep::hadoop

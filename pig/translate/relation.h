#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mrexec/code/code.pb.h"
#include "pig/parser/ast.h"
#include "pig/translate/value.h"

namespace skep::pig {

// A shared library that REGISTER has named.
struct Library {
  std::string path;    // On the cluster.
  std::string prefix;  // Its functions are called prefix.name, unless this is empty.
  // Asking the library starts a process, so its answers are kept.
  std::map<std::string, pb::LibraryFunction, std::less<>> known;
};

// What DEFINE and REGISTER have given names.
struct Definitions {
  std::map<std::string, ast::Function, std::less<>> functions;
  std::map<std::string, ast::Command, std::less<>> commands;
  std::vector<std::shared_ptr<Library>> libraries;

  // What `function` stands for, without the package of a class that is built in.
  [[nodiscard]] ast::Function Resolve(ast::Function function) const;
};

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;
using Aliases = std::map<std::string, RelationPtr, std::less<>>;

// An operator, with all that its names meant when the script stated it.
struct Relation {
  std::string alias;
  ast::Operator op;
  Position position;
  std::vector<RelationPtr> inputs;
  Aliases scalars;  // Those that its expressions read as `alias.field`.
  std::shared_ptr<const Definitions> definitions;
  std::vector<std::string> urls;  // What a LOAD of files reads, made absolute.

  Row shape;               // Its expressions give only their types.
  bool repeatable = true;  // Whether the operator always makes the same of the same rows.
  int depth = 1;
};

}  // namespace skep::pig

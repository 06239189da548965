#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.h"
#include "pig/script/parameters.h"
#include "shell/pig/pieces.h"

namespace skep::pig {

// Handles parameters, %declare, %default and IMPORT.
class Preprocessor {
 public:
  // These take the values of -param and -param_file. A later one replaces an earlier one.
  Result<void> Set(std::string_view assignment);
  Result<void> SetFromFile(const std::string& file);

  // Appends what `piece` comes to.
  Result<void> Add(Piece piece, std::vector<Piece>& pieces);
  Result<void> AddText(std::string_view text, const std::string& file, std::vector<Piece>& pieces);
  Result<void> AddFile(const std::string& file, std::vector<Piece>& pieces);
  // A file is imported only once, unless this is called.
  void ForgetImports() { imported_.clear(); }

 private:
  Result<void> Declare(std::string_view text, bool replaces, const hiveql::Position& position);
  Result<void> Import(const Piece& piece, std::vector<Piece>& pieces);

  Parameters parameters_;
  std::set<std::filesystem::path> imported_;
};

// Puts the name of the file, if there is one, before the message of a failure.
Result<void> InFile(const std::string& file, Result<void> result);

}  // namespace skep::pig

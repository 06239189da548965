#include "shell/ingest/sqoop_launcher.h"

#include <unistd.h>

#include <vector>

#include "common/fd.h"
#include "common/files.h"

namespace skep {

int RunSqoopCommand(std::span<const std::string> arguments, const CommandEnvironment& environment) {
  std::string program = ProgramFolder() / "skep-sqoop";
  std::vector<std::string> words(arguments.begin(), arguments.end());
  std::vector<char*> pointers = {program.data()};
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::execv(program.c_str(), pointers.data());
  (void)WriteAll(environment.errors, Format("skep sqoop: {}\n", FailErrno("run {}", program).error().message));
  return 1;
}

}  // namespace skep

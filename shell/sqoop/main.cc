// skep-sqoop: what `skep sqoop` runs. It holds the connections to databases, as the user who started it.

#include <cstdio>
#include <vector>

#include "common/fd.h"
#include "common/process.h"
#include "shell/connect.h"
#include "shell/sqoop/tools.h"

int main(int argc, char** argv) {
  const skep::CommandEnvironment environment{.connect = skep::ConnectToCluster};
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const skep::Result<void> done =
      skep::SetUpProcess().and_then([&] { return skep::sqoop::RunTool(arguments, environment); });
  if (!done) (void)skep::WriteAll(environment.errors, skep::Format("skep sqoop: {}\n", done.error().message));
  // Other threads may still be running, so static destructors must not.
  std::fflush(nullptr);
  std::_Exit(done ? 0 : 1);
}

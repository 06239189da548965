#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "common/result.h"
#include "tests/harness/command.h"
#include "tests/harness/paths.h"

namespace skep::test {

// A real database named `shop` in a scratch folder, whose user `ada` has kPassword. A server listens on a free port of
// the loopback interface, and is killed when this is destroyed or the test process dies.
class DatabaseServer {
 public:
  static constexpr const char* kPassword = "open-sesame";

  static bool HasMariaDb();
  static Result<std::unique_ptr<DatabaseServer>> StartMariaDb();
  static Result<std::unique_ptr<DatabaseServer>> StartPostgres();
  static Result<std::unique_ptr<DatabaseServer>> MakeSqlite();
  ~DatabaseServer();

  const std::string& url() const { return url_; }
  const std::string& port() const { return port_; }
  // What the database's own client prints: rows with tabs between their values, or the error.
  std::string Sql(const std::string& script) const;

 private:
  Result<void> Serve(const std::vector<std::string>& set_up, const std::vector<std::string>& server);

  TempDir folder_;
  std::string url_;
  std::string port_;
  std::vector<std::string> client_;
  pid_t pid_ = 0;
};

}  // namespace skep::test

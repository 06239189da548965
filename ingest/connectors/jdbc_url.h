#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/result.h"

namespace skep::ingest {

enum class Engine : uint8_t { kMySql, kPostgres, kSqlite };

// Where a database is, and who opens it.
struct JdbcUrl {
  // Errors never quote the whole text, which may hold a password.
  static Result<JdbcUrl> Parse(std::string_view text);

  // Without the user, the password and the parameters.
  std::string ToString() const;
  // `name` is in lower case.
  std::optional<std::string> Parameter(const std::string& name) const;
  // Refuses a parameter that is not `known`, but for those that only tune a Java driver.
  Result<void> CheckParameters(std::span<const std::string_view> known) const;

  Engine engine = Engine::kMySql;
  std::string host;
  uint16_t port = 0;
  std::string database;  // For SQLite, the file.
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::map<std::string, std::string> parameters;  // By name in lower case.
};

}  // namespace skep::ingest

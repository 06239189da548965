#include "tests/ingest/database_server.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "common/files.h"
#include "common/process.h"
#include "tests/ingest/fixture.h"

namespace skep::test {
namespace {

using Words = std::vector<std::string>;

// Debian keeps the server off a user's PATH.
std::string PathWithServers() { return Format("PATH={}:/usr/sbin", std::getenv("PATH")); }

// Bound but not listening, it keeps other programs from being given the port, and lets the server bind it too.
Result<Fd> ReservePort(std::string& port) {
  Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0)
    return FailErrno("bind");
  port = std::to_string(ntohs(address.sin_port));
  return socket;
}

}  // namespace

bool DatabaseServer::HasMariaDb() {
  return RunCommand({"env", PathWithServers(), "mariadbd", "--version"}).exit_code == 0;
}

Result<std::unique_ptr<DatabaseServer>> DatabaseServer::StartMariaDb() {
  auto server = std::make_unique<DatabaseServer>();
  TRY_ASSIGN(const Fd reserved, ReservePort(server->port_));
  const std::string folder = server->folder_.path();
  const std::string socket = Format("--socket={}/socket", folder);
  Words options = {"--no-defaults", Format("--datadir={}/data", folder), "--innodb-log-file-size=4M",
                   "--innodb-flush-method=nosync", "--innodb-use-native-aio=0"};
  if (::geteuid() == 0) options.emplace_back("--user=root");
  server->url_ = Format("jdbc:mysql://127.0.0.1:{}/shop", server->port_);
  server->client_ = {"mariadb", "--no-defaults", socket, "--user=root", "--default-character-set=utf8mb4", "-BN"};
  TRY(server->Serve(
      Words{"mariadb-install-db"} + options + Words{"--auth-root-authentication-method=normal", "--skip-test-db"},
      Words{"setpriv", "--pdeathsig=KILL", "mariadbd"} + options +
          Words{socket, "--bind-address=127.0.0.1", "--port=" + server->port_, "--skip-name-resolve"}));
  const std::string made = server->Sql(
      Format("CREATE DATABASE shop CHARACTER SET utf8mb4; GRANT ALL ON shop.* TO ada@'127.0.0.1' IDENTIFIED BY '{}'",
             kPassword));
  if (!made.empty()) return Fail(Code::kInternal, "{}", made);
  server->client_.emplace_back("shop");
  return server;
}

Result<std::unique_ptr<DatabaseServer>> DatabaseServer::StartPostgres() {
  auto server = std::make_unique<DatabaseServer>();
  TRY_ASSIGN(const Fd reserved, ReservePort(server->port_));
  const std::string folder = server->folder_.path();
  Words as_owner = {"setpriv", "--pdeathsig=KILL"};
  // It refuses to run as root. The capability lets it load programs that were installed in root's home.
  if (::geteuid() == 0) {
    constexpr uid_t kNobody = 65534;
    if (::chown(folder.c_str(), kNobody, kNobody) != 0) return FailErrno("chown {}", folder);
    as_owner.append_range(Words{"--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=+dac_read_search",
                                "--ambient-caps=+dac_read_search", "--securebits=+no_setuid_fixup"});
  }
  server->url_ = Format("jdbc:postgresql://127.0.0.1:{}/shop", server->port_);
  server->client_ = {
      "env",         "PGCLIENTENCODING=UTF8", "psql",  "-XqAt",   "-F\t", "-Pnull=NULL", "-vON_ERROR_STOP=1",
      "-h" + folder, "-p" + server->port_,    "-Uada", "postgres"};
  TRY(server->Serve(
      as_owner + Words{"initdb", "-D", folder + "/data", "--no-sync", "-Uada", "-EUTF8", "--no-locale",
                       "--auth-local=trust", "--auth-host=reject"},
      as_owner +
          Words{"postgres", "-D", folder + "/data", "-F", "-h127.0.0.1", "-p" + server->port_, "-k" + folder, "-c",
                "hba_file=" +
                    server->folder_.Write("hba", "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
                        .native()}));
  const std::string made = server->Sql(Format("CREATE DATABASE shop; ALTER USER ada PASSWORD '{}'", kPassword));
  if (!made.empty()) return Fail(Code::kInternal, "{}", made);
  server->client_.back() = "shop";
  return server;
}

Result<std::unique_ptr<DatabaseServer>> DatabaseServer::MakeSqlite() {
  auto server = std::make_unique<DatabaseServer>();
  const std::string file = server->folder_.Write("shop.db", "");
  server->url_ = "jdbc:sqlite:" + file;
  server->client_ = {"sqlite3", "-init", "/dev/null", "-bail", "-separator", "\t", "-nullvalue", "NULL", file};
  return server;
}

DatabaseServer::~DatabaseServer() {
  if (pid_ == 0) return;
  // Both stop at this, with all their processes.
  ::kill(pid_, SIGQUIT);
  (void)WaitForExit(pid_);
}

std::string DatabaseServer::Sql(const std::string& script) const {
  const CommandResult result = RunCommand(client_, {.input = script + ";\n"});
  return result.exit_code == 0 ? result.out : "failed: " + result.err;
}

Result<void> DatabaseServer::Serve(const Words& set_up, const Words& server) {
  const CommandResult made = RunCommand(set_up, {.environment = {PathWithServers()}, .folder = folder_.path()});
  if (made.exit_code != 0) return Fail(Code::kInternal, "{}{}", made.out, made.err);
  const std::filesystem::path log = folder_.path() / "log";
  TRY_ASSIGN(const Fd output, OpenFile(log, O_WRONLY | O_CREAT));
  TRY_ASSIGN(const Fd nothing, OpenFile("/dev/null", O_RDONLY));
  TRY_ASSIGN(pid_, Spawn({.arguments = server,
                          .environment = {PathWithServers()},
                          .descriptors = {nothing.get(), output.get(), output.get()},
                          .folder = folder_.path()}));
  if (Eventually([&] { return Sql("SELECT 1") == "1\n"; })) return {};
  return Fail(Code::kInternal, "the server did not start: {}", ReadFile(log).value_or(""));
}

}  // namespace skep::test

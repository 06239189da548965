#include "shell/cluster/init.h"

#include <unistd.h>

#include <set>

#include "common/files.h"
#include "common/identity.h"
#include "common/networks.h"
#include "common/options.h"
#include "common/socket.h"
#include "common/text.h"
#include "common/tls.h"
#include "shell/cluster/init_authority.h"

namespace skep {
namespace {

constexpr std::string_view kInitUsage =
    R"(Usage: skep cluster init FOLDER --namenodes HOSTS [--etcd HOSTS] [--hosts HOSTS] [--trusted-networks LIST]

Writes all that a cluster of several machines needs: in FOLDER/hosts/HOST, each host's configuration and credentials;
in FOLDER/client, what a user's machine needs besides a token. FOLDER itself holds the certificate authority, so keep
it safe. Run it again on the same FOLDER to add hosts or renew certificates.

  --namenodes HOSTS         the hosts of the namenodes, with commas between them
  --etcd HOSTS              of etcd's members, usually three; needed for more than one namenode
  --hosts HOSTS             of any other servers: datanodes, workers and gateways
  --trusted-networks LIST   from where Hadoop's clients, which have no token, are believed: 10.1.0.0/16,...
  --home FOLDER             where each host keeps these files and its data; default /var/lib/skep
  --key FILE                the cluster.key of a cluster that exists already, whose data is to be kept

Example:
  skep cluster init prod --namenodes nn1,nn2 --etcd nn1,nn2,dn1 --hosts dn1,dn2,dn3
)";

constexpr int kNamenodePort = 8019;
constexpr int kDatanodePort = 9866;
constexpr int kWorkerPort = 9868;
constexpr int kEtcdClientPort = 2379;
constexpr int kEtcdPeerPort = 2380;

using Strings = std::vector<std::string>;

struct ClusterPlan {
  std::filesystem::path folder;
  Strings namenodes;
  Strings etcd;
  std::set<std::string> hosts;  // All of them.
  Strings trusted_networks;
  std::filesystem::path home = "/var/lib/skep";
  std::filesystem::path old_key;
};

Result<void> AddHosts(std::string_view list, Strings& hosts) {
  for (const std::string_view word : Split(list, ',')) {
    const std::string host = ToLower(Trim(word));
    TRY(CheckHostName(host));
    if (std::ranges::contains(hosts, host)) return Fail(Code::kInvalidArgument, "{} is named twice", host);
    hosts.push_back(host);
  }
  return {};
}

Result<ClusterPlan> ParsePlan(std::span<const std::string> arguments) {
  if (arguments.empty() || arguments[0].starts_with('-')) {
    return Fail(Code::kInvalidArgument, "expected a folder after init\n{}", Trim(kInitUsage));
  }
  TRY_ASSIGN(const std::vector<Option> options,
             ParseOptions(arguments.subspan(1),
                          {{"namenodes"}, {"etcd"}, {"hosts"}, {"trusted-networks"}, {"home"}, {"key"}}));
  ClusterPlan plan{.folder = arguments[0]};
  Strings others;
  for (const auto& [name, value] : options) {
    if (name == "home") {
      plan.home = value;
    } else if (name == "key") {
      plan.old_key = value;
    } else if (name == "trusted-networks") {
      for (const std::string_view network : Split(value, ',')) plan.trusted_networks.emplace_back(Trim(network));
    } else {
      Strings& hosts = name == "namenodes" ? plan.namenodes : name == "etcd" ? plan.etcd : others;
      TRY(WithContext(AddHosts(value, hosts), "--" + name));
    }
  }
  TRY(WithContext(Networks::Parse(plan.trusted_networks), "--trusted-networks"));
  if (!plan.home.is_absolute()) return Fail(Code::kInvalidArgument, "--home must be an absolute path");
  if (plan.namenodes.empty()) return Fail(Code::kInvalidArgument, "expected --namenodes");
  if (plan.namenodes.size() > 1 && plan.etcd.empty()) {
    return Fail(Code::kInvalidArgument, "several namenodes need --etcd, to elect their leader");
  }
  for (const Strings* hosts : {&plan.namenodes, &plan.etcd, &others}) plan.hosts.insert_range(*hosts);
  return plan;
}

std::string TomlList(const Strings& items, std::string_view prefix = {}, int port = 0) {
  Strings quoted;
  for (const std::string& item : items) {
    quoted.push_back(Format("\"{}{}{}\"", prefix, item, port == 0 ? "" : Format(":{}", port)));
  }
  return Format("[{}]", Join(quoted, ", "));
}

std::string ClientSection(const ClusterPlan& plan) {
  return Format("# `skep cluster init` rewrites this section, and keeps those below it.\n[cluster]\nnamenodes = {}\n",
                TomlList(plan.namenodes, "", kNamenodePort));
}

std::string HostSection(const ClusterPlan& plan, const std::string& host) {
  return ClientSection(plan) + Format("etcd = {}\ntrusted_networks = {}\nhost = \"{}\"\n",
                                      TomlList(plan.etcd, "https://", kEtcdClientPort), TomlList(plan.trusted_networks),
                                      host);
}

// `first_rest` follows the section in a new file.
Result<void> WriteSettings(const std::filesystem::path& file, const std::string& section, std::string first_rest) {
  std::string rest = std::move(first_rest);
  if (const Result<std::string> old = ReadFile(file); !HasCode(old, Code::kNotFound)) {
    TRY(old);
    rest.clear();
    bool kept = false;
    for (const std::string_view line : Split(Trim(*old), '\n')) {
      if (Trim(line).starts_with('[')) kept = !Trim(line).starts_with("[cluster]");
      if (kept) rest.append(line).append("\n");
    }
  }
  return ReplaceFile(file, rest.empty() ? section : section + '\n' + rest, 0644);
}

std::string EtcdSettings(const ClusterPlan& plan, const std::string& host, const std::string& cluster_id) {
  Strings members;
  for (const std::string& member : plan.etcd) members.push_back(Format("{0}=https://{0}:{1}", member, kEtcdPeerPort));
  const std::string security = Format(
      "  trusted-ca-file: {:?}\n  cert-file: {:?}\n  key-file: {:?}\n  client-cert-auth: true\n",
      (plan.home / kAuthorityFile).native(), (plan.home / kCertificateFile).native(), (plan.home / kKeyFile).native());
  return Format(R"(name: "{0}"
data-dir: {1:?}
listen-client-urls: https://0.0.0.0:{2}
advertise-client-urls: https://{0}:{2}
listen-peer-urls: https://0.0.0.0:{3}
initial-advertise-peer-urls: https://{0}:{3}
initial-cluster: {4}
initial-cluster-token: skep-{5}
pre-vote: true
snapshot-count: 10000
enable-grpc-gateway: false
logger: zap
client-transport-security:
{6}peer-transport-security:
{6})",
                host, (plan.home / "data" / "etcd").native(), kEtcdClientPort, kEtcdPeerPort, Join(members, ","),
                cluster_id, security);
}

Result<Secret> KeepOrMakeSecret(const ClusterPlan& plan) {
  const std::filesystem::path file = plan.folder / "secrets" / "cluster.key";
  const bool exists = ::access(file.c_str(), F_OK) == 0;
  if (!exists && !ListFolder(plan.folder).value_or(Strings()).empty()) {
    return Fail(Code::kAlreadyExists, "{} is not empty, and `skep cluster init` did not make it", plan.folder.native());
  }
  TRY_ASSIGN(Secret secret, !plan.old_key.empty() ? Secret::Load(plan.old_key)
                            : exists              ? Secret::Load(file)
                                                  : Secret::Generate());
  if (exists) {
    TRY_ASSIGN(const Secret kept, Secret::Load(file));
    if (kept.cluster_id() != secret.cluster_id()) {
      return Fail(Code::kFailedPrecondition, "--key is that of another cluster than {}", plan.folder.native());
    }
  }
  TRY(MakeFolders(plan.folder));
  TRY(MakeFolders(file.parent_path()));
  TRY(secret.Save(file));
  return secret;
}

Result<void> WriteHost(const ClusterPlan& plan, const std::string& host, const Secret& secret,
                       const Authority& authority, const std::string& trusted) {
  const std::filesystem::path folder = plan.folder / "hosts" / host;
  TRY(MakeFolders(folder, 0755));
  TRY_ASSIGN(const HostCredentials credentials, authority.Certify(host));
  TRY(ReplaceFile(folder / kAuthorityFile, trusted, 0644));
  TRY(ReplaceFile(folder / kCertificateFile, credentials.certificate, 0644));
  TRY(ReplaceFile(folder / kKeyFile, credentials.key));
  TRY(secret.Save(folder / "cluster.key"));
  if (std::ranges::contains(plan.etcd, host)) {
    TRY(ReplaceFile(folder / "etcd.yml", EtcdSettings(plan, host, secret.cluster_id()), 0644));
  }
  return WriteSettings(
      folder / "skep.toml", HostSection(plan, host),
      Format("[namenode]\nport = {}\n\n[datanode]\nport = {}\n\n[worker]\nport = {}\ndrain_time = \"5m\"\n",
             kNamenodePort, kDatanodePort, kWorkerPort));
}

}  // namespace

Result<void> RunClusterInit(std::span<const std::string> arguments) {
  if (std::ranges::contains(arguments, "--help")) return WriteAll(STDOUT_FILENO, kInitUsage);
  TRY_ASSIGN(const ClusterPlan plan, ParsePlan(arguments));
  TRY_ASSIGN(const Secret secret, KeepOrMakeSecret(plan));
  TRY_ASSIGN(const Authority authority, Authority::Open(plan.folder, secret.cluster_id()));
  TRY_ASSIGN(const std::string trusted, ReadFile(plan.folder / kAuthorityFile));
  for (const std::string& host : plan.hosts) TRY(WriteHost(plan, host, secret, authority, trusted));
  const std::filesystem::path client = plan.folder / "client";
  TRY(MakeFolders(client, 0755));
  TRY(ReplaceFile(client / kAuthorityFile, trusted, 0644));
  TRY(WriteSettings(client / "skep.toml", ClientSection(plan), ""));
  return WriteAll(STDOUT_FILENO, Format("Wrote the files of cluster {}. Copy each folder of {} to {} on its host.\n",
                                        secret.cluster_id(), (plan.folder / "hosts").native(), plan.home.native()));
}

}  // namespace skep

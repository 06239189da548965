#include "client/location.h"

#include <algorithm>
#include <cctype>

#include "client/file_system.h"
#include "client/store.h"
#include "common/cluster_settings.h"
#include "common/gateway_methods.h"
#include "common/run_record.h"
#include "common/text.h"

namespace skep {
namespace {

constexpr std::string_view kHadoopDefaultPort = "8020";

bool IsScheme(std::string_view text) {
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '+' || c == '-' || c == '.'; });
}

// host:port, with one spelling for loopback.
std::string CanonicalAddress(std::string_view address) {
  const size_t colon = address.ends_with(']') ? std::string_view::npos : address.rfind(':');
  const std::string host = ToLower(address.substr(0, colon));
  const std::string_view port = colon == std::string_view::npos ? kHadoopDefaultPort : address.substr(colon + 1);
  return Format("{}:{}", host == "localhost" || host == "[::1]" ? "127.0.0.1" : host, port);
}

// Those of its gateways first.
Result<std::vector<std::string>> AddressesOf(const FileSystem& cluster) {
  TRY_ASSIGN(const ClusterSettings settings, ClusterSettings::Read(cluster.config()));
  std::vector<std::string> addresses;
  for (const RunningServer& server : ListServers(cluster.config()).value_or(std::vector<RunningServer>())) {
    if (const auto url = server.urls.find("hdfs"); url != server.urls.end()) {
      addresses.push_back(Location::Parse(url->second)->authority);
    }
  }
  if (!settings.namenodes.empty()) {
    TRY_ASSIGN(const pb::GatewaysReply elsewhere, cluster.Call(nn::kGateways, pb::GatewaysRequest()));
    addresses.append_range(elsewhere.addresses());
  }
  addresses.push_back(cluster.address());
  addresses.append_range(settings.namenodes);
  addresses.append_range(settings.aliases);
  return addresses;
}

}  // namespace

Result<Location> Location::Parse(std::string_view text) {
  if (text.empty()) return Fail(Code::kInvalidArgument, "Can not create a Path from an empty string");
  if (text.contains('\0')) return Fail(Code::kInvalidArgument, "the path {:?} holds a NUL", text);
  const size_t colon = text.find(":/");
  if (colon == std::string_view::npos || !IsScheme(text.substr(0, colon))) return Location{.path = std::string(text)};

  Location location{.scheme = ToLower(text.substr(0, colon))};
  if (location.scheme != "hdfs" && !location.IsLocal()) {
    return Fail(Code::kUnsupported, "No FileSystem for scheme \"{}\"", location.scheme);
  }
  std::string_view rest = text.substr(colon + 1);
  if (rest.starts_with("//")) {
    const size_t end = std::min(rest.find('/', 2), rest.size());
    location.authority = rest.substr(2, end - 2);
    rest.remove_prefix(end);
  }
  if (location.IsLocal() && !location.authority.empty()) {
    return Fail(Code::kUnsupported, "Wrong FS: {}, expected: file:///", text);
  }
  location.path = rest.empty() ? "/" : rest;
  return location;
}

std::string Location::Prefix() const { return scheme.empty() ? "" : Format("{}://{}", scheme, authority); }

std::string Location::Address() const { return CanonicalAddress(authority); }

std::string AbsolutePath(std::string_view path, std::string_view folder) {
  const std::string whole = path.starts_with('/') ? std::string(path) : ChildPath(folder, path);
  std::string clean;
  for (const std::string_view part : Split(whole, '/')) {
    if (part == "..") {
      if (!clean.empty()) clean.resize(clean.rfind('/'));
    } else if (!part.empty() && part != ".") {
      clean.append("/").append(part);
    }
  }
  return clean.empty() ? "/" : clean;
}

Result<Path> HomeFolder(std::string_view user) {
  TRY_ASSIGN(const Path homes, Path::Parse("/user"));
  return homes.Child(user);
}

std::string ClusterUri(const FileSystem& cluster) {
  return "hdfs://" + AddressesOf(cluster).value_or(std::vector{cluster.address()}).front();
}

Result<void> CheckOnCluster(const FileSystem& cluster, const Location& location) {
  if (location.IsLocal()) {
    return Fail(Code::kInvalidArgument, "file://{} is a local path, and this needs one on the cluster", location.path);
  }
  if (location.authority.empty()) return {};
  TRY_ASSIGN(const std::vector<std::string> ours, AddressesOf(cluster));
  if (std::ranges::contains(ours, location.Address(), CanonicalAddress)) return {};
  return Fail(Code::kUnsupported, "{} is another cluster; this one is hdfs://{}", location.Prefix(), ours.front());
}

Result<Path> ResolveClusterPath(const FileSystem& cluster, std::string_view text) {
  TRY_ASSIGN(const Location location, Location::Parse(text));
  TRY(CheckOnCluster(cluster, location));
  if (location.path.starts_with('/')) return Path::Parse(location.path);
  TRY_ASSIGN(const Path home, HomeFolder(cluster.user()));
  return home.Resolve(location.path);
}

Result<std::string> ResolveLocalPath(std::string_view text) {
  TRY_ASSIGN(const Location location, Location::Parse(text));
  if (location.scheme == "hdfs") return Fail(Code::kInvalidArgument, "{} is not a local path", text);
  if (location.path.starts_with('/')) return AbsolutePath(location.path, "/");
  TRY_ASSIGN(const std::string folder, MakeLocalStore()->WorkingFolder());
  return AbsolutePath(location.path, folder);
}

}  // namespace skep

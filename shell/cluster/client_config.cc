#include "shell/cluster/client_config.h"

#include <sys/stat.h>

#include <pugixml.hpp>
#include <sstream>

#include "common/files.h"
#include "common/run_record.h"

namespace skep {
namespace {

constexpr std::string_view kClientConfigMark = " Written by skep cluster client-config. ";

using SiteProperties = std::vector<std::pair<std::string, std::string>>;

Result<void> RefuseToReplaceOthersWork(const std::filesystem::path& file) {
  const Result<std::string> old = ReadFile(file);
  if (!old || old->contains(kClientConfigMark)) return {};
  return Fail(Code::kAlreadyExists, "{} is another program's; move it away, or name another folder", file.native());
}

Result<void> WriteSiteFile(const std::filesystem::path& file, const SiteProperties& properties) {
  pugi::xml_document document;
  document.append_child(pugi::node_comment).set_value(kClientConfigMark.data(), kClientConfigMark.size());
  pugi::xml_node configuration = document.append_child("configuration");
  for (const auto& [name, value] : properties) {
    pugi::xml_node property = configuration.append_child("property");
    property.append_child("name").text() = name.c_str();
    property.append_child("value").text() = value.c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  TRY(ReplaceFile(file, text.view()));
  if (::chmod(file.c_str(), 0644) != 0) return FailErrno("{}", file.native());
  return {};
}

}  // namespace

Result<void> WriteClientConfig(const Config& config, const std::filesystem::path& folder) {
  TRY_ASSIGN(Urls urls, GatewayUrls(config));
  if (urls.empty()) return Fail(Code::kUnavailable, "no gateway is running in {}", config.home().native());
  TRY(RefuseToReplaceOthersWork(folder / "core-site.xml"));
  TRY(RefuseToReplaceOthersWork(folder / "hive-site.xml"));
  TRY(MakeFolders(folder, 0755));
  TRY(WriteSiteFile(folder / "core-site.xml",
                    {{"fs.defaultFS", urls["hdfs"]},
                     // Otherwise a writer fails when it loses a datanode and there is no spare.
                     {"dfs.client.block.write.replace-datanode-on-failure.best-effort", "true"}}));
  return WriteSiteFile(folder / "hive-site.xml",
                       {{"hive.metastore.uris", urls["metastore"]},
                        {"hive.metastore.warehouse.dir", urls["hdfs"] + "/user/hive/warehouse"}});
}

}  // namespace skep

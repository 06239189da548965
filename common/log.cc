#include "common/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "common/log_file.h"

namespace skep {
namespace {

spdlog::logger& Logger() {
  // Never destroyed, because threads may log while the process exits.
  static auto* const logger = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *logger;
}

}  // namespace

Result<void> LogToFile(const std::filesystem::path& file, size_t max_bytes, size_t old_files) {
  spdlog::file_event_handlers events;
  // What a crash or a library prints belongs there too.
  events.after_open = [](const spdlog::filename_t&, std::FILE* opened) { ::dup2(::fileno(opened), STDERR_FILENO); };
  try {
    Logger().sinks() = {
        std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, max_bytes, old_files, false, events)};
  } catch (const spdlog::spdlog_ex& failure) {
    return Fail(Code::kIoError, "{}", failure.what());
  }
  Logger().flush_on(spdlog::level::trace);
  return {};
}

void WriteLog(LogLevel level, std::string_view message) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  Logger().log(kLevels[std::to_underlying(level)], spdlog::string_view_t(message));
}

}  // namespace skep

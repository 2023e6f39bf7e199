#include "daemon/log.h"

#include <array>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <topicconf/text.h>

namespace topicconf::daemon {

LogSink open_log() {
  auto logger =
      std::make_shared<spdlog::logger>("topicconfd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%Y-%m-%dT%T.%eZ %l %v", spdlog::pattern_time_type::utc);
  return [logger](LogLevel level, std::string_view text) {
    constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                    spdlog::level::err};
    logger->log(kLevels.at(static_cast<std::size_t>(level)), printable(text));
  };
}

}  // namespace topicconf::daemon

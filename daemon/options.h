// The daemon's flags, environment and config file.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/agent.h>
#include <topicconf/ensemble.h>

#include "common/flags.h"

namespace topicconf::daemon {

struct Options {
  AgentOptions agent;
  std::optional<Endpoint> listen;
  std::string socket;  ///< Empty only if there is nowhere to put one.
  std::string token;
  std::chrono::milliseconds http_timeout = std::chrono::seconds(10);

  std::string export_dir;
  std::string on_change;
  std::chrono::milliseconds on_change_debounce{200};
  std::chrono::milliseconds on_change_timeout = std::chrono::seconds(30);
  std::string log_format = "auto";
  std::string audit_log;
  std::vector<std::string> warnings;  ///< About the options themselves, for when there is a log.
};

/// Nothing if the arguments asked for help, which has then been printed. Only a fault in the settings
/// themselves, which no retry would mend, is kInvalidArgument.
Result<std::optional<Options>> parse_options(common::Arguments arguments);

}  // namespace topicconf::daemon

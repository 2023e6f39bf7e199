// The daemon's flags and config file.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <topicconf/agent.h>
#include <topicconf/ensemble.h>

#include "common/flags.h"

namespace topicconf::daemon {

struct Options {
  AgentOptions agent;
  std::optional<Endpoint> listen;
  std::string socket;
  std::chrono::milliseconds http_timeout = std::chrono::seconds(10);
};

/// Nothing if the arguments asked for help, which has then been printed.
Result<std::optional<Options>> parse_options(common::Arguments arguments);

}  // namespace topicconf::daemon

// Opens a guard's agent, and finds out what it must know before the broker loads a log.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/agent.h>

#include "model/image.h"
#include "trash/options.h"

namespace topicconf::guard {

/// Logs that ran on overrides which ZooKeeper does not show.
struct Unexplained {
  Settings known{};  ///< What is known of those.
  /// False if the topic may have had a sound config with no overrides all along, which is then believed.
  bool even_if_sound = true;
};

struct StartFindings {
  std::vector<std::string> topics{};  ///< Those that have a log on disk.
  std::map<std::string, Unexplained> unexplained{};
  std::optional<Problem> no_cache{};
  trash::Options trash{};
};

inline constexpr const char* kRanOnOverrides =
    "it has no overrides, but the topic's logs show that they ran on some; write the config again, even if "
    "it is to have no overrides";

/// Null if the agent knows no such topic.
model::ImagePtr image_of(const Agent& agent, const std::string& topic);

/// Makes `options`, which came from the broker's `properties`, those of its guard, and opens that agent. It
/// waits for ZooKeeper and for the state directory, together, no longer than their `ready_timeout`.
Result<Agent> open_agent(AgentOptions& options, const Settings& properties,
                         const std::function<std::string(const Settings&)>& broker_refusal,
                         StartFindings& findings);

}  // namespace topicconf::guard

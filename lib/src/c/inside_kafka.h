// What the jar needs inside a Kafka broker, beyond the C API.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <topicconf/agent.h>
#include <topicconf/topicconf.h>

#include "c/boundary.h"

namespace topicconf::c {

/// As topicconf_open. `open` has the last word on the options, and opens the agent.
Result<topicconf_agent*> open_agent(const Properties& properties, topicconf_log_callback log,
                                    void* log_context,
                                    const std::function<Result<Agent>(AgentOptions&)>& open);

/// As the C API's checks. `brokers_defaults` are those that the broker really runs, by topic key, or empty.
/// They count where the agent is not sure of its own.
Result<void> check_create(const Agent& agent, std::string_view name, std::int32_t partitions,
                          std::optional<std::int32_t> replicas, const Properties& configs,
                          const Settings& brokers_defaults);
/// With `replaces`, the request drops every key that it does not carry.
Result<void> check_alter(Agent& agent, std::string_view name, const Properties& carried, bool replaces,
                         const Settings& brokers_defaults);
/// The same, for a broker's defaults; `name` is empty for the whole cluster's.
Result<void> check_defaults(const Agent& agent, std::string_view name, const Properties& carried,
                            bool replaces);

}  // namespace topicconf::c

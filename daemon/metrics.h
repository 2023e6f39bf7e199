#pragma once

#include <string>

#include <topicconf/status.h>

namespace topicconf::daemon {

/// In Prometheus's text format. No label names a topic, so the number of series is fixed.
std::string to_metrics(const AgentStatus& status);

}  // namespace topicconf::daemon

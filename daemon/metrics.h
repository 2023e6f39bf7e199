#pragma once

#include <string>

#include <topicconf/roster.h>
#include <topicconf/status.h>

namespace topicconf::daemon {

/// In Prometheus's text format. No label names a topic, so the number of series is fixed.
/// Without a roster, nothing is said of the brokers.
std::string to_metrics(const AgentStatus& status, const RosterSummary* roster);

}  // namespace topicconf::daemon

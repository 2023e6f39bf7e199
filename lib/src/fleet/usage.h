// Gathers what the agents find in their brokers' log directories.
#pragma once

#include <string>
#include <vector>

#include <topicconf/usage.h>

#include "tree/context.h"
#include "znode/topic.h"

namespace topicconf::fleet {

/// Whoever does not answer within `patience` is among the unmeasured.
async::Task<Result<ClusterUsage>> gather_usage(const tree::Context& context, const UsageQuery& query,
                                               async::Duration patience);

/// For a caller that has measured its own broker, for which no agent has answered.
void add_own_usage(BrokerUsage own, ClusterUsage& usage);

/// Only what bears on that topic. A broker that lacks a replica which it should hold is unmeasured.
ClusterUsage narrow_usage(const ClusterUsage& usage, const std::string& topic, const Assignment& assignment);

/// Adds the brokers that hold replicas, but have neither a registration nor an agent.
void name_absent_brokers(const znode::Topics& topics, ClusterUsage& usage);

}  // namespace topicconf::fleet

// What an unusable config does to Kafka's own brokers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/problem.h>
#include <topicconf/snapshot.h>

namespace topicconf {

/// Nothing for a sound topic. Leave out `brokers` if they are not known. `ensemble` and `more_flags` go into
/// the remedy.
std::optional<Problem> describe_damage(const TopicSnapshot& topic,
                                       const std::optional<GuardCoverage>& brokers, std::string_view ensemble,
                                       const std::vector<std::string>& more_flags = {});

}  // namespace topicconf

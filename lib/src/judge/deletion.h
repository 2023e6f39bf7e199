// What retention deletes of the segments that a broker holds, by Kafka's own rules.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <topicconf/snapshot.h>
#include <topicconf/usage.h>

namespace topicconf::judge {

/// A topic's effective config on that broker, whose defaults may be its own.
using ConfigOn = std::function<TopicSnapshot(std::optional<BrokerId>)>;

bool compacts_more(const TopicSnapshot& before, const TopicSnapshot& after);
/// How many of its first segments retention would delete now. Its `bytes` may count later segments too.
std::size_t count_expired(PartitionLog log, const TopicSnapshot& config);

/// For a change from `before` to `after`. Brokers that hold nothing of the topic are left out.
DeletionForecast forecast_deletion(const ClusterUsage& usage, const std::string& topic,
                                   const ConfigOn& before, const ConfigOn& after);
/// Its bytes on one broker.
std::optional<std::int64_t> count_deleted(const BrokerUsage& broker, const TopicLogs& logs,
                                          const TopicSnapshot& before, const TopicSnapshot& after);
/// For deleting the topic.
DeletionForecast forecast_removal(const ClusterUsage& usage, const std::string& topic,
                                  const ConfigOn& config);

/// The mildest cuts that free `bytes`, on `broker` or else on all together.
FreeingAdvice advise_freeing(ClusterUsage usage, const std::string& topic, const ConfigOn& config,
                             std::int64_t bytes, std::optional<BrokerId> broker);

}  // namespace topicconf::judge

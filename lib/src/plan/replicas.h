// From the logs that brokers hold, and what an agent remembers, back to a topic's partitions.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include <topicconf/recovery.h>
#include <topicconf/result.h>

#include "model/replicas.h"

namespace topicconf::plan {

/// A broker refuses an epoch that is no higher than its own, and a replica's file may lag behind that.
inline constexpr std::int32_t kEpochMargin = 1000;

using HeldByBroker = std::map<BrokerId, model::HeldReplicas>;

struct BrokerAnswers {
  /// The brokers answer at different moments, so a log that grows may seem ahead of its leader's. But the
  /// leader's has, in `now`, all that any had in `before`.
  HeldByBroker before{};
  HeldByBroker now{};
  std::set<BrokerId> registered{};
  /// Whether a running broker may ignore a state of a lower version than its own, as from Kafka 3.3.
  bool compare_versions = true;
};

/// Fills in the assignment, the id and the partitions, or leaves them empty if no broker holds a log. Gives
/// what it had to guess at, where a wrong guess loses records. It fails where there is no guess to make, or
/// one could make a second leader.
Result<std::vector<Error>> reassemble(const BrokerAnswers& answers, std::span<const TopicLayout> remembered,
                                      RecoveryPlan::Topic& topic);

}  // namespace topicconf::plan

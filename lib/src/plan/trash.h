// What the guards have said of their trash.
#pragma once

#include <map>
#include <set>
#include <string>

#include <topicconf/topic_selector.h>

#include "model/trash.h"

namespace topicconf::plan {

struct ClusterTrash {
  /// Null if the broker gave no answer, or has no such log.
  [[nodiscard]] const model::GuardedLog* find_log(BrokerId broker, const std::string& topic,
                                                  std::int32_t partition) const;
  /// Null likewise.
  [[nodiscard]] const model::HeldLog* find_held(BrokerId broker, const std::string& log_id) const;
  /// Why that broker can neither bring records back nor confirm any; empty if it can.
  [[nodiscard]] std::string why_absent(BrokerId broker) const;

  std::map<BrokerId, model::BrokerTrash> brokers{};  ///< Those whose guards answered.
  std::map<BrokerId, TrashTerms> terms{};
  std::map<BrokerId, std::string> silent{};  ///< With the reason. They may have a trash.
  std::set<BrokerId> unguarded{};            ///< Registered, with no guard that is running.
};

TrashReport report_trash(const ClusterTrash& trash, const TopicSelector& topics);

}  // namespace topicconf::plan

// Configs whose every value is valid, and which still hurt a Kafka broker.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/snapshot.h>

namespace topicconf::rules {

struct Hazard {
  enum class Level {
    kDoubtful,  ///< It depends on what cannot be seen from ZooKeeper.
    kUnsafe,    ///< Kafka's tools would write it, and a broker would then fail or lose data.
    kInvalid,   ///< Kafka's own validation refuses it.
  };

  Level level;
  std::string cause;
  std::string remedy;
  bool stops_restart = false;
  bool operator==(const Hazard&) const = default;
};

struct Surroundings {
  std::span<const BrokerInfo> brokers;
  bool remote_storage = false;  ///< Whether the brokers are known to have tiered storage on.
  bool kafka_has_run = false;
};

/// Judges the effective config.
std::vector<Hazard> find_hazards(const TopicSnapshot& config, const Surroundings& around);

/// Hazards of the step itself.
std::vector<Hazard> find_hazards(const TopicSnapshot& before, const TopicSnapshot& after);

}  // namespace topicconf::rules

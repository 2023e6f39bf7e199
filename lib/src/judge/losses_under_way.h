// Losses that take no change at all. Each check is in a file of its own. Those that need segments come in two
// parts: which topics the overview of all logs gives cause to look at, and what their segments then show.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <topicconf/doctor.h>
#include <topicconf/policy.h>

#include "judge/brokers.h"
#include "znode/site.h"

namespace topicconf::judge {

/// What may lie between a record's date and its arrival, whatever the retention.
inline constexpr std::chrono::minutes kUsualDelay{1};
/// How long it counts that a topic's last records came late.
inline constexpr std::chrono::hours kRecentlyWritten{24};

struct Topics {
  /// Nothing if the topic is not known, or its config is unusable.
  [[nodiscard]] std::optional<TopicSnapshot> config(const std::string& topic,
                                                    std::optional<BrokerId> broker) const;
  /// Whether MirrorMaker copies it from another cluster, under that one's name.
  [[nodiscard]] bool is_mirrored(const std::string& topic) const;
  /// The command that adds these overrides, for the middle of a sentence.
  [[nodiscard]] std::string cite_alter(const std::string& topic, const Settings& values) const;

  const KnownBrokers& brokers;
  Policy policy;
  znode::Site site;
  std::vector<std::string> names{};  ///< Sorted.
  std::function<std::optional<Settings>(const std::string& topic)> overrides{};
};

/// One partition on one broker.
struct Replica {
  const BrokerUsage* broker = nullptr;
  const PartitionLog* log = nullptr;
};
/// By partition. The leader comes first, if a guard has told of one.
std::map<std::int32_t, std::vector<Replica>> find_replicas(const ClusterUsage& usage,
                                                           const std::string& topic);

void check_state_topics(const Topics& topics, LossesUnderWay& found);

void check_arrivals(const Topics& topics, const ClusterUsage& overview, LossesUnderWay& found);

void suspect_short_replicas(const ClusterUsage& overview, std::set<std::string>& suspects);
void check_short_replicas(const Topics& topics, const ClusterUsage& overview, const ClusterUsage& detail,
                          LossesUnderWay& found);

void suspect_outrun_groups(const Topics& topics, const ClusterUsage& overview,
                           std::set<std::string>& suspects);
void check_outrun_groups(const Topics& topics, const ClusterUsage& detail, LossesUnderWay& found);

/// A start of one broker on its server.properties as that is now.
struct Restart {
  std::optional<BrokerId> broker{};
  NextStart next{};
  /// Those that keep less then.
  std::vector<std::string> topics{};
  std::optional<DefaultsOrigin> witness{};  ///< Who has told what it runs now; absent if only its logs do.
  Settings running{};
  bool is_compared = false;  ///< With what an agent has told, whether or not that has found anything.
};
/// The broker's defaults with `file` in place of its server.properties.
std::shared_ptr<const model::Defaults> defaults_after(const KnownBrokers& brokers,
                                                      std::optional<BrokerId> broker, const Settings& file);
/// `hosted` are the topics of which the broker has logs.
Restart foresee_restart(const Topics& topics, std::optional<BrokerId> broker, NextStart next,
                        const std::vector<std::string>& hosted);
/// Nothing if it cuts no topic. `logs` have the segments of its topics, or are null.
std::optional<Problem> describe_restart(const Topics& topics, const Restart& restart,
                                        const BrokerUsage* logs);

}  // namespace topicconf::judge

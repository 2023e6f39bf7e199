#include "judge/losses_under_way.h"

#include <algorithm>

#include "model/image.h"

namespace topicconf::judge {

std::optional<TopicSnapshot> Topics::config(const std::string& topic, std::optional<BrokerId> broker) const {
  const std::optional<Settings> own = overrides(topic);
  return own ? std::optional(model::layered(topic, *own, true, defaults_on(brokers, broker))) : std::nullopt;
}

bool Topics::is_mirrored(const std::string& topic) const {
  const std::string source = topic.substr(0, topic.find('.'));
  return source != topic && (std::ranges::binary_search(names, source + ".checkpoints.internal") ||
                             std::ranges::binary_search(names, "mm2-offsets." + source + ".internal"));
}

std::string Topics::cite_alter(const std::string& topic, const Settings& values) const {
  ShellCommand command = ShellCommand("topicconf configs --alter").option("--topic", topic);
  add_config_flags(command, differences({}, values));
  return site.cite(command);
}

std::map<std::int32_t, std::vector<Replica>> find_replicas(const ClusterUsage& usage,
                                                           const std::string& topic) {
  std::map<std::int32_t, std::vector<Replica>> partitions;
  for (const BrokerUsage& broker : usage.brokers) {
    const auto logs = broker.topics.find(topic);
    if (logs == broker.topics.end()) continue;
    for (const PartitionLog& log : logs->second.partitions) {
      std::vector<Replica>& replicas = partitions[log.partition];
      replicas.insert(log.leads == true ? replicas.begin() : replicas.end(), {&broker, &log});
    }
  }
  return partitions;
}

}  // namespace topicconf::judge

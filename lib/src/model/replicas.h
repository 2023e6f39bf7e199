// What a broker's log directories say of the partitions that it holds. It outlasts any znode.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/settings.h>

namespace topicconf::model {

struct HeldReplica {
  std::int32_t partition = 0;
  std::string topic_id{};          ///< Empty before Kafka 2.8.
  std::int32_t leader_epoch = -1;  ///< The latest that it knows of; -1 before Kafka 0.11.
  std::int64_t end_offset = 0;
  std::optional<bool> leads{};  ///< Only a guard can tell.
};

struct HeldReplicas {
  std::optional<BrokerId> broker{};
  std::map<std::string, std::vector<HeldReplica>> topics{};
  std::string problem{};  ///< If it is not empty, some may be missing.
  Settings defaults{};  ///< The last good topic defaults under /config/brokers/<id>, as its agent knows them.
  bool running = true;  ///< False only if the broker is known to have stopped.
  bool opens_without_acls = true;  ///< As in BrokerTraits.
};

}  // namespace topicconf::model

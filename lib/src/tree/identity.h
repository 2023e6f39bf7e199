// Which cluster a tree belongs to.
#pragma once

#include <optional>

#include <topicconf/cluster.h>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::tree {

struct TreeStat {
  ClusterIdentity identity;
  zk::Reply configs;  ///< The Stat of /config/topics.
  zk::Reply assignments;
  zk::Reply id;  ///< Of /cluster/id. The identity has no id if this is missing, closed or damaged.
};

/// Syncs first, since a lagging server would show an old tree, or none. Nothing if ZooKeeper did not answer.
async::Task<std::optional<TreeStat>> look_at_tree(zk::Client& client);

}  // namespace topicconf::tree

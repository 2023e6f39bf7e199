// The end of the recovery of a lost tree: its id comes back, and the agents take it up.
#pragma once

#include <string>
#include <vector>

#include <topicconf/recovery.h>

#include "znode/site.h"

namespace topicconf::plan {

/// What is in the place of the tree that a recovery remembers.
struct FoundTree {
  ClusterIdentity identity;
  std::vector<BrokerId> registered{};
  std::vector<std::string> topics{};
  std::vector<BrokerId> silent{};  ///< Whose logs are not known to be of the remembered cluster.
};

/// Fails unless `tree` is that of the remembered cluster, or may be made so.
Result<void> check_cluster(const znode::Site& site, const Recovery& recovery, const FoundTree& tree);
/// For a plan of all topics that is otherwise complete. With `gives_up`, the agents drop what stays missing.
void plan_handover(const znode::Site& site, const Recovery& recovery, const FoundTree& tree, bool gives_up,
                   RecoveryPlan& plan);

}  // namespace topicconf::plan

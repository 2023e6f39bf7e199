// What the agents remember, from the one that knows most.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/invocation.h"

namespace topicconf::cli {

struct Recalled {
  Recovery memory;
  bool is_at_this_address = true;  ///< Whether the agent is known to use the command's own ZooKeeper.
};

/// Asks a service that is named; or else all agents, through ZooKeeper, and failing that this host's service.
/// `admin` is opened if it is needed, unless it is open already. It may give more than `topics`; with none,
/// all.
Result<Recalled> recall(Invocation& call, std::optional<Result<Admin>>& admin,
                        const std::vector<std::string>& topics = {});

}  // namespace topicconf::cli

// What the agents remember, from this host's service if there is one, and else through ZooKeeper.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/invocation.h"

namespace topicconf::cli {

/// `admin` is opened if it is needed, unless it is open already. It may give more than `topics`; with none,
/// all.
Result<Recovery> recall(Invocation& call, std::optional<Result<Admin>>& admin,
                        const std::vector<std::string>& topics = {});

}  // namespace topicconf::cli

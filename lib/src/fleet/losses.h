// Asks the agents for what the checks of judge/losses_under_way.h need, and runs those.
#pragma once

#include <functional>
#include <optional>

#include "judge/losses_under_way.h"
#include "tree/context.h"

namespace topicconf::fleet {

/// For a caller on a broker's host, which can read that broker's files itself. Both may be empty.
struct OwnBroker {
  std::function<BrokerUsage(const UsageQuery&)> measure{};
  /// On the caller's server.properties. It is given what an agent has told of that broker, or null.
  std::function<std::optional<judge::Restart>(const BrokerUsage* told)> foresee_restart{};
};

/// It asks twice: for an overview of all logs, and then for the segments of the topics that give cause.
async::Task<Result<LossesUnderWay>> find_losses_under_way(const tree::Context& context,
                                                          const judge::Topics& topics, const OwnBroker& own);

}  // namespace topicconf::fleet

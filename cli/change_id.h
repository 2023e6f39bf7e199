// A change as `topicconf history` shows it: `7` in the history of a service, or `kafka-1:7` in that of an
// agent that was asked through ZooKeeper. The number means nothing to another agent.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.h"

namespace topicconf::cli {

struct ChangeId {
  std::string agent{};
  std::uint64_t number = 0;
};

void declare_change_id(Flags& flags, const char* name, std::optional<ChangeId>& target, const char* help);

/// Whether to read the history of this host's service, or of the one that is named. If not, the agents are to
/// be asked through ZooKeeper. It fails for an `id` that may be of either.
Result<bool> reads_service(Invocation& call, const std::optional<ChangeId>& id);

}  // namespace topicconf::cli

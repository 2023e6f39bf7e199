// What needs attention in the whole cluster, with the commands that see to it. `flags` take those there.
#pragma once

#include <functional>

#include <topicconf/cuts.h>
#include <topicconf/doctor.h>
#include <topicconf/trash.h>

#include "api/json.h"

namespace topicconf::api {

/// Each with its `problem`.
Json cuts_json(const RecentCuts& cuts, const std::vector<std::string>& flags,
               const std::vector<BrokerInfo>& brokers);
Json losses_json(const LossesUnderWay& losses);
/// One item for each of its sums. `exists` tells whether a topic's name is in use.
Json trash_sums_json(const TrashReport& report, const RecentCuts& cuts, const std::vector<std::string>& flags,
                     const std::function<bool(const std::string&)>& exists);
/// The first `limit` of its topics, each with its command.
Json deleted_json(AgentMemory remains, std::size_t limit, const std::vector<std::string>& flags);

}  // namespace topicconf::api

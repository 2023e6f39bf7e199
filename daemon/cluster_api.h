// The routes under /v1/cluster/, for which the service asks every agent. Its clients need no right to ask
// them.
#pragma once

#include <optional>

#include <topicconf/agent.h>

#include "daemon/http.h"

namespace topicconf::daemon {

/// Nothing for any other path. `agent` must outlive the response, which is deferred.
std::optional<Response> route_cluster(const Request& request, const Agent& agent);

}  // namespace topicconf::daemon

// The console's files, which are built into the binary.
#pragma once

#include <optional>
#include <string_view>

#include "daemon/http.h"

namespace topicconf::daemon {

/// The page at `/`, or a file under `/console/`. None of them holds anything about the cluster.
std::optional<Response> console_asset(std::string_view path);

}  // namespace topicconf::daemon

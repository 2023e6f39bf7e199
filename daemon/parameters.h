// The parameters that several routes share.
#pragma once

#include <string>
#include <vector>

#include <topicconf/history.h>

#include "daemon/http.h"

namespace topicconf::daemon {

/// False if it is absent.
Result<bool> read_switch(const Request& request, std::string_view name);
/// From `topics`, with commas between them.
Result<std::vector<std::string>> read_topic_names(const Request& request);
Result<HistoryQuery> read_history_query(const Request& request, std::size_t highest_limit);

}  // namespace topicconf::daemon

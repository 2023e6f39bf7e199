#pragma once

#include <chrono>
#include <vector>

#include <topicconf/history.h>

#include "model/image.h"

namespace topicconf::agent {

/// What history records of a step: nothing if only the version moved, and two entries for a re-created topic.
std::vector<HistoryEntry> recollect(const model::Image& before, const model::Image& after,
                                    const Origin& origin, std::chrono::system_clock::time_point time);

}  // namespace topicconf::agent

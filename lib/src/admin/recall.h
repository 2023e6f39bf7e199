// Finds out what the agents remember, even where the whole tree has gone.
#pragma once

#include <string>
#include <vector>

#include <topicconf/recovery.h>

#include "async/task.h"
#include "tree/context.h"

namespace topicconf::admin {

/// As Admin::recall.
async::Task<Result<Recovery>> recall(const tree::Context& context, const std::vector<std::string>& topics);

}  // namespace topicconf::admin

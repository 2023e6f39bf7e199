// Showing the difference between files and a cluster.
#pragma once

#include <topicconf/apply.h>

#include "cli/invocation.h"
#include "common/json.h"

namespace topicconf::cli {

void print_plan(const ApplyPlan& plan);
common::Json to_json(const Invocation& call, const ApplyPlan& plan);

/// Reports each obstacle, and fails if there is one.
Result<void> check_obstacles(const ApplyPlan& plan);

}  // namespace topicconf::cli

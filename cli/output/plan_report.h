// Showing the difference between files and a cluster.
#pragma once

#include <topicconf/apply.h>

#include "cli/invocation.h"

namespace topicconf::cli {

/// With --output json, only what goes to standard error.
void show_plan(const Invocation& call, const ApplyPlan& plan);

/// The warnings that only came up as the plan was applied.
void report_applied(const Invocation& call, const ApplyPlan& plan, const WriteReport& report);
/// Reports each obstacle, and fails if there is one.
Result<void> check_obstacles(const ApplyPlan& plan);

}  // namespace topicconf::cli

// What comes back from the trash, for `restore` and `rollback`.
#pragma once

#include <vector>

#include <topicconf/trash.h>

#include "cli/command.h"

namespace topicconf::cli {

/// What will come back, and what will not.
void show_records_plan(const Invocation& call, const RecordsPlan& plan);
/// What has, where `shown` was the plan.
void show_records_outcome(const Invocation& call, const RecordsPlan& outcome, const RecordsPlan& shown);
/// For an outcome; or, with `is_plan`, for what it is bound to be.
Exit exit_for(const RecordsPlan& records, bool is_plan);

/// Each under its level. A long run of one kind is cut short, as the JSON has them all.
void report_left_out(const std::vector<Problem>& problems);

}  // namespace topicconf::cli

// Telling how far a write has spread, for --wait.
#pragma once

#include <topicconf/result.h>
#include <topicconf/roster.h>

namespace topicconf::cli {

/// On standard error, so that the result lines stay Kafka's.
void explain(const Result<Rollout>& rollout, bool needs_brokers);

/// For a wait that takes a while.
void name_the_awaited(const Rollout& so_far, bool needs_brokers, std::chrono::milliseconds limit);

}  // namespace topicconf::cli
